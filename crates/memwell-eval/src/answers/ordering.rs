//! BEAM's measure for the order of events: Kendall's tau-b, scaled to lie between 0 and 1.

/// What only one of the two lists has ties for the last place in the other.
const ABSENT: usize = usize::MAX;

/// `lines` has the event that each line of an answer tells of. A repeat tells of none.
pub(super) fn score(events: usize, lines: &[Option<usize>]) -> f64 {
    // Each item's true place, and its place in the answer.
    let mut ranks: Vec<_> = (0..events).map(|event| (event, ABSENT)).collect();
    for (place, event) in lines.iter().enumerate() {
        match event.and_then(|event| ranks.get_mut(event)) {
            Some((_, answered @ ABSENT)) => *answered = place,
            _ => ranks.push((ABSENT, place)),
        }
    }
    let mut agreement = 0.0;
    let mut true_pairs = 0.0;
    let mut answered_pairs = 0.0;
    for (place, a) in ranks.iter().enumerate() {
        for b in &ranks[..place] {
            let [truly, answered] =
                [a.0.cmp(&b.0), a.1.cmp(&b.1)].map(|order| f64::from(order as i8));
            agreement += truly * answered;
            true_pairs += truly.abs();
            answered_pairs += answered.abs();
        }
    }
    match (true_pairs * answered_pairs).sqrt() {
        // Tau is undefined for an empty answer, and for a single event that was named.
        0.0 => f64::from(!lines.is_empty()),
        pairs => (agreement / pairs + 1.0) / 2.0,
    }
}
