//! How well the best hit's score tells unanswerable questions from the others, without an LLM.

use serde::Serialize;

use crate::mean::Mean;

/// For each question; `None` where there was no hit, which orders below any score.
#[derive(Default)]
pub(super) struct BestScores {
    pub(super) answerable: Vec<Option<f32>>,
    pub(super) unanswerable: Vec<Option<f32>>,
}

#[derive(Serialize)]
pub(super) struct Abstention {
    /// The unanswerable ones.
    questions: usize,
    threshold: f32,
    unanswerable_silent: Mean,
    answerable_silent: Mean,
    /// The chance that an answerable question scores above an unanswerable one. A tie counts half.
    auc: Mean,
}

impl BestScores {
    /// `None` for a set without unanswerable questions.
    pub(super) fn at(&self, threshold: f32) -> Option<Abstention> {
        let silent = |scores: &[Option<f32>]| {
            let mut mean = Mean::default();
            scores.iter().for_each(|&score| mean.add(score < Some(threshold)));
            mean
        };
        let mut auc = Mean::default();
        for wanted in &self.answerable {
            for unwanted in &self.unanswerable {
                auc.add(if wanted == unwanted { 0.5 } else { f64::from(wanted > unwanted) });
            }
        }
        (!self.unanswerable.is_empty()).then(|| Abstention {
            questions: self.unanswerable.len(),
            threshold,
            unanswerable_silent: silent(&self.unanswerable),
            answerable_silent: silent(&self.answerable),
            auc,
        })
    }
}

impl Abstention {
    pub(super) fn rows(&self) -> [Vec<String>; 3] {
        [
            self.unanswerable_silent.row("abstention, unanswerable_silent"),
            self.answerable_silent.row("abstention, answerable_silent"),
            vec![
                "abstention, auc".into(),
                format!("{:>5}", self.auc.cell()),
                "50 is chance".into(),
            ],
        ]
    }
}
