//! Minimises softmax cross-entropy with an L2 penalty, by Newton's method.

/// Options with their measures, and whether each is a right one.
pub(super) struct Choice<const N: usize> {
    pub(super) options: Vec<([f32; N], bool)>,
    pub(super) weight: f64,
}

struct Slope<const N: usize> {
    loss: f64,
    gradient: [f64; N],
    hessian: [[f64; N]; N],
}

/// The weights under which the right options are likeliest, to three decimals.
pub(super) fn minimise<const N: usize>(choices: &[Choice<N>], penalty: f64) -> [f32; N] {
    let mut weights = [0.0; N];
    let mut here = slope(choices, &weights, penalty);
    for _ in 0..50 {
        let step = solve(here.hessian, here.gradient);
        let attempt = |halvings: i32| {
            let next = std::array::from_fn(|i| weights[i] - step[i] * 0.5_f64.powi(halvings));
            Some((next, slope(choices, &next, penalty))).filter(|(_, there)| there.loss < here.loss)
        };
        let Some((next, there)) = (0..12).find_map(attempt) else { break };
        let has_settled = here.loss - there.loss < 1e-7;
        weights = next;
        here = there;
        if has_settled {
            break;
        }
    }
    weights.map(|weight| ((weight * 1000.0).round() / 1000.0) as f32)
}

fn slope<const N: usize>(choices: &[Choice<N>], weights: &[f64; N], penalty: f64) -> Slope<N> {
    let mut slope = Slope {
        loss: penalty / 2.0 * dot(weights, weights),
        gradient: weights.map(|weight| penalty * weight),
        hessian: std::array::from_fn(|i| {
            std::array::from_fn(|j| if i == j { penalty } else { 0.0 })
        }),
    };
    for Choice { options, weight } in choices {
        let right = options.iter().filter(|(_, is_right)| *is_right).count() as f64;
        if right == 0.0 {
            continue;
        }
        let measures: Vec<[f64; N]> = options.iter().map(|(x, _)| x.map(f64::from)).collect();
        let scores: Vec<f64> = measures.iter().map(|x| dot(x, weights)).collect();
        let top = scores.iter().copied().fold(f64::MIN, f64::max);
        let log_total = top + scores.iter().map(|score| (score - top).exp()).sum::<f64>().ln();
        let mut expected = [0.0; N];
        for ((x, score), (_, is_right)) in measures.iter().zip(scores).zip(options) {
            let chance = (score - log_total).exp();
            let target = f64::from(*is_right) / right;
            slope.loss += weight * target * (log_total - score);
            add_scaled(&mut slope.gradient, x, weight * (chance - target));
            add_scaled(&mut expected, x, chance);
            for (row, value) in slope.hessian.iter_mut().zip(x) {
                add_scaled(row, x, weight * chance * value);
            }
        }
        for (row, value) in slope.hessian.iter_mut().zip(expected) {
            add_scaled(row, &expected, -weight * value);
        }
    }
    slope
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve<const N: usize>(mut matrix: [[f64; N]; N], mut right: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        let pivot_row = matrix[pivot];
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            add_scaled(&mut matrix[row], &pivot_row, -factor);
            right[row] -= factor * right[pivot];
        }
    }
    std::array::from_fn(|i| right[i] / matrix[i][i])
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add_scaled<const N: usize>(sums: &mut [f64; N], values: &[f64; N], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_the_log_odds() {
        let choice = |x: [f32; 2], wins: bool, weight| Choice {
            options: vec![(x, wins), ([0.0; 2], !wins)],
            weight,
        };
        // The first measure alone wins 3 times in 4, and both together 1 time in 3.
        let choices = [
            choice([1.0, 0.0], true, 3.0),
            choice([1.0, 0.0], false, 1.0),
            choice([1.0, 1.0], true, 1.0),
            choice([1.0, 1.0], false, 2.0),
        ];
        assert_eq!(minimise(&choices, 1e-9), [1.099, -1.792]);
    }
}
