//! Input that is cut, huge or malformed still gets an answer.
