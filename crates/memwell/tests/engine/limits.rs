//! Requests whose size or shape would cost too much.
