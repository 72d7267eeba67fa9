//! Minimises softmax cross-entropy with an L2 penalty, by Newton's method.

/// An option that is less likely than this hardly bends the loss, and most are.
const NEGLIGIBLE: f64 = 1e-4;

/// Options with their measures, and whether each is a right one.
pub(super) struct Choice<const N: usize, const PARTS: usize> {
    pub(super) options: Vec<([f32; N], bool)>,
    /// Its weights are the sum of the parts, each times its share.
    pub(super) shares: [f32; PARTS],
    pub(super) weight: f64,
}

struct Slope {
    loss: f64,
    gradient: Vec<f64>,
    hessian: Vec<Vec<f64>>,
}

impl Slope {
    fn flat(size: usize) -> Self {
        Self { loss: 0.0, gradient: vec![0.0; size], hessian: vec![vec![0.0; size]; size] }
    }
}

/// The weights under which the right options are likeliest, to three decimals.
pub(super) fn minimise<const N: usize, const PARTS: usize>(
    choices: &[Choice<N, PARTS>],
    penalty: f64,
) -> [[f32; N]; PARTS] {
    let mut weights = vec![0.0; N * PARTS];
    let mut here = slope(choices, &weights, penalty);
    for _ in 0..50 {
        let step = solve(here.hessian, here.gradient);
        let attempt = |halvings: i32| {
            let mut next = weights.clone();
            add_scaled(&mut next, &step, -(0.5_f64.powi(halvings)));
            let there = slope(choices, &next, penalty);
            (there.loss < here.loss).then_some((next, there))
        };
        let Some((next, there)) = (0..12).find_map(attempt) else { break };
        let has_settled = here.loss - there.loss < 1e-7;
        weights = next;
        here = there;
        if has_settled {
            break;
        }
    }
    let rounded = |place: usize| ((weights[place] * 1000.0).round() / 1000.0) as f32;
    std::array::from_fn(|part| std::array::from_fn(|measure| rounded(part * N + measure)))
}

fn slope<const N: usize, const PARTS: usize>(
    choices: &[Choice<N, PARTS>],
    weights: &[f64],
    penalty: f64,
) -> Slope {
    let mut all = Slope::flat(weights.len());
    all.loss = penalty / 2.0 * dot(weights, weights);
    add_scaled(&mut all.gradient, weights, penalty);
    all.hessian.iter_mut().enumerate().for_each(|(place, row)| row[place] = penalty);
    for Choice { options, shares, weight } in choices {
        let shares = shares.map(f64::from);
        let mut blended = [0.0; N];
        for (part, share) in weights.chunks(N).zip(shares) {
            add_scaled(&mut blended, part, share);
        }
        let Some(own) = slope_of_one(options, &blended) else { continue };
        all.loss += weight * own.loss;
        let parts = all.gradient.chunks_mut(N).zip(all.hessian.chunks_mut(N));
        for ((gradient, rows), share) in parts.zip(shares) {
            add_scaled(gradient, &own.gradient, weight * share);
            for (row, own_row) in rows.iter_mut().zip(&own.hessian) {
                for (block, other_share) in row.chunks_mut(N).zip(shares) {
                    add_scaled(block, own_row, weight * share * other_share);
                }
            }
        }
    }
    all
}

/// `None` if no option is right.
fn slope_of_one<const N: usize>(options: &[([f32; N], bool)], weights: &[f64; N]) -> Option<Slope> {
    let right = options.iter().filter(|(_, is_right)| *is_right).count() as f64;
    if right == 0.0 {
        return None;
    }
    let measures: Vec<[f64; N]> = options.iter().map(|(x, _)| x.map(f64::from)).collect();
    let scores: Vec<f64> = measures.iter().map(|x| dot(x, weights)).collect();
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    let log_total = top + scores.iter().map(|score| (score - top).exp()).sum::<f64>().ln();
    let chances: Vec<f64> = scores.iter().map(|score| (score - log_total).exp()).collect();
    let mut expected = [0.0; N];
    measures.iter().zip(&chances).for_each(|(x, &chance)| add_scaled(&mut expected, x, chance));

    let mut slope = Slope::flat(N);
    for (((mut x, score), chance), (_, is_right)) in
        measures.into_iter().zip(scores).zip(chances).zip(options)
    {
        add_scaled(&mut x, &expected, -1.0);
        if *is_right {
            slope.loss += (log_total - score) / right;
            add_scaled(&mut slope.gradient, &x, -1.0 / right);
        }
        if chance >= NEGLIGIBLE {
            for (row, value) in slope.hessian.iter_mut().zip(x) {
                add_scaled(row, &x, chance * value);
            }
        }
    }
    Some(slope)
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve(mut matrix: Vec<Vec<f64>>, mut right: Vec<f64>) -> Vec<f64> {
    for pivot in 0..right.len() {
        let pivot_row = matrix[pivot].clone();
        for row in (0..right.len()).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            add_scaled(&mut matrix[row], &pivot_row, -factor);
            right[row] -= factor * right[pivot];
        }
    }
    right.iter().enumerate().map(|(place, value)| value / matrix[place][place]).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_the_log_odds() {
        let choice = |x: [f32; 2], wins: bool, weight| Choice {
            options: vec![(x, wins), ([0.0; 2], !wins)],
            shares: [1.0],
            weight,
        };
        // The first measure alone wins 3 times in 4, and both together 1 time in 3.
        let choices = [
            choice([1.0, 0.0], true, 3.0),
            choice([1.0, 0.0], false, 1.0),
            choice([1.0, 1.0], true, 1.0),
            choice([1.0, 1.0], false, 2.0),
        ];
        assert_eq!(minimise(&choices, 1e-9), [[1.099, -1.792]]);
    }

    #[test]
    fn a_part_holds_what_its_choices_add() {
        let choice = |share: f32, wins: bool, weight| Choice {
            options: vec![([1.0], wins), ([0.0], !wins)],
            shares: [1.0, share],
            weight,
        };
        let choices = [
            choice(0.0, true, 3.0),
            choice(0.0, false, 1.0),
            choice(1.0, true, 1.0),
            choice(1.0, false, 2.0),
        ];
        assert_eq!(minimise(&choices, 1e-9), [[1.099], [-1.792]]);
    }
}
