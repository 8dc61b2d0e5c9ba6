//! Markdown tables, and the verdicts on their targets.

use crate::bench::Bench;

/// What a table's last column shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Score {
    /// A ratio of speeds: more is better.
    Speed,
    /// A ratio of times: less is better.
    Time,
    /// A difference of times: less is better.
    Excess,
}

/// A bound on the last column, from its worse side.
#[derive(Clone, Copy)]
pub enum Target {
    GeometricMean(f64),
    Every(f64),
    /// Passed over if that row did not run.
    Row(&'static str, f64),
}

pub struct Table {
    caption: String,
    headings: Vec<String>,
    score: Score,
    rows: Vec<Row>,
}

struct Row {
    name: String,
    /// NaN where there is no figure.
    figures: Vec<f64>,
    score: f64,
}

impl Table {
    /// The headings are those of the figures and then of the score.
    pub fn new(caption: impl Into<String>, headings: &[&str], score: Score) -> Table {
        let headings = ["function"].iter().chain(headings).map(|&text| text.to_owned()).collect();
        Table { caption: caption.into(), headings, score, rows: Vec::new() }
    }

    pub fn row(&mut self, name: &str, figures: &[f64], score: f64) {
        assert_eq!(figures.len() + 2, self.headings.len(), "one figure for each heading");
        self.rows.push(Row { name: name.to_owned(), figures: figures.to_vec(), score });
    }

    pub fn print(mut self, bench: &Bench, targets: &[Target]) {
        if self.rows.is_empty() {
            return println!("No row was chosen.\n");
        }
        if bench.settings.sort {
            let sign = self.sign();
            self.rows.sort_by(|a, b| (sign * a.score).total_cmp(&(sign * b.score)));
        }
        println!("{}\n\n{}", self.caption, self.markdown());
        let verdicts: String = targets.iter().filter_map(|&target| self.verdict(target)).collect();
        if !verdicts.is_empty() {
            println!("{verdicts}");
        }
    }

    /// Scores times this are better where they are larger.
    fn sign(&self) -> f64 {
        if self.score == Score::Speed { 1.0 } else { -1.0 }
    }

    fn markdown(&self) -> String {
        let mut lines = vec![self.headings.clone()];
        for Row { name, figures, score } in &self.rows {
            let figures = figures.iter().chain([score]).map(|&figure| three_digits(figure));
            lines.push([name.replace('|', "\\|")].into_iter().chain(figures).collect());
        }
        if self.rows.len() > 1 && self.score != Score::Excess {
            let mut line = vec!["geometric mean".to_owned()];
            line.resize(self.headings.len() - 1, String::new());
            line.push(three_digits(self.geometric_mean()));
            lines.push(line);
        }
        let width = |column: usize| {
            lines.iter().map(|line| line[column].chars().count()).fold(3, usize::max)
        };
        let widths: Vec<_> = (0..self.headings.len()).map(width).collect();
        let rule = widths
            .iter()
            .enumerate()
            .map(|(column, &width)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" });
        lines.insert(1, rule.collect());
        let cell = |(column, (text, &width)): (usize, (&String, &usize))| match column {
            0 => format!("| {text:<width$} |"),
            _ => format!(" {text:>width$} |"),
        };
        lines
            .iter()
            .map(|line| line.iter().zip(&widths).enumerate().map(cell).collect::<String>() + "\n")
            .collect()
    }

    fn geometric_mean(&self) -> f64 {
        (self.rows.iter().map(|row| row.score.ln()).sum::<f64>() / self.rows.len() as f64).exp()
    }

    fn verdict(&self, target: Target) -> Option<String> {
        let sign = self.sign();
        let meets = |score: f64, bound: f64| sign * score >= sign * bound;
        let (subject, bound, score, detail) = match target {
            Target::GeometricMean(bound) => {
                ("geometric mean", bound, self.geometric_mean(), String::new())
            }
            Target::Row(name, bound) => {
                (name, bound, self.rows.iter().find(|row| row.name == name)?.score, String::new())
            }
            Target::Every(bound) => {
                let worst = self
                    .rows
                    .iter()
                    .min_by(|a, b| (sign * a.score).total_cmp(&(sign * b.score)))?;
                let misses = self.rows.iter().filter(|row| !meets(row.score, bound)).count();
                let detail = format!(" on {}; {misses} of {} miss", worst.name, self.rows.len());
                ("every row", bound, worst.score, detail)
            }
        };
        let relation = if self.score == Score::Speed { '≥' } else { '≤' };
        let verdict = if meets(score, bound) { "met" } else { "**MISSED**" };
        Some(format!("- Target {subject} {relation} {bound}: {verdict} ({score:.3}{detail})\n"))
    }
}

fn three_digits(figure: f64) -> String {
    match figure.abs() {
        size if size.is_nan() => "-".to_owned(),
        ..1.0 => format!("{figure:.3}"),
        ..10.0 => format!("{figure:.2}"),
        ..100.0 => format!("{figure:.1}"),
        _ => format!("{figure:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_are_judged_from_the_worse_side() {
        let verdict = |score, target| {
            let mut table = Table::new("", &["ratio"], score);
            table.row("a", &[], 0.5);
            table.row("b", &[], 8.0);
            table.verdict(target).unwrap_or_default()
        };
        assert!(
            verdict(Score::Speed, Target::GeometricMean(1.9)).ends_with("≥ 1.9: met (2.000)\n")
        );
        assert!(verdict(Score::Time, Target::GeometricMean(1.9)).contains("≤ 1.9: **MISSED**"));
        assert!(
            verdict(Score::Speed, Target::Every(0.8)).contains("**MISSED** (0.500 on a; 1 of 2")
        );
        assert!(verdict(Score::Time, Target::Every(8.0)).contains("met (8.000 on b; 0 of 2"));
        assert!(verdict(Score::Speed, Target::Row("b", 1.5)).contains("met"));
        assert_eq!(verdict(Score::Speed, Target::Row("c", 1.5)), "");
    }
}
