//! `--tokens`: what tools cost a model, and why.

use std::{cmp::Reverse, fmt::Write};

use crate::{
    cli::render::{Paint, Style, inline},
    hosts::tokens::{Cause, Causes, costliest_parameter},
    protocol::catalogue::Listing,
    support::{json::Json, text::preview},
};

/// A cause below this share of a cost is not worth naming.
const MIN_PERCENT: usize = 10;
/// So many of the costliest tools are named again under a ranking that is longer than a screen.
const LEADERS: usize = 3;
const LONG_RANKING: usize = 10;

pub fn estimate(subject: &str, tokens: usize) -> String {
    format!("{subject} about {tokens} tokens in each request (an estimate: one for four bytes).\n")
}

fn percent(part: usize, whole: usize) -> usize {
    (part * 100 + whole / 2) / whole.max(1)
}

fn words(cause: Cause) -> &'static str {
    match cause {
        Cause::Description => "description",
        Cause::ParameterDescriptions => "parameter descriptions",
        Cause::Choices => "enums",
        Cause::Examples => "defaults and examples",
        Cause::Patterns => "patterns",
        Cause::Titles => "titles",
        Cause::UnusedDefinitions => "unused $defs",
        Cause::Structure => "names and structure",
    }
}

/// `parameter descriptions 60%, enums 25%`
fn shares(causes: &Causes) -> String {
    let shares = causes.largest_first().into_iter().map(|(cause, cost)| (words(cause), percent(cost, causes.total())));
    let named: Vec<String> =
        shares.filter(|(_, share)| *share >= MIN_PERCENT).map(|(cause, share)| format!("{cause} {share}%")).collect();
    named.join(", ")
}

fn explain(tool: Json<'_>, causes: &Causes) -> String {
    match costliest_parameter(tool) {
        Some((name, cost)) if cost * 2 > causes.total() => {
            format!("{}; {}% is in {}", shares(causes), percent(cost, causes.total()), inline(&preview(name, 60)))
        }
        _ => shares(causes),
    }
}

pub fn cost_of_tool(paint: Paint, tool: Json<'_>) -> String {
    let causes = Causes::of(tool);
    let total = estimate("It costs", causes.total());
    format!("\n{}\n  {}\n", paint.block(0, &total), paint.block(2, &explain(tool, &causes)))
}

/// The tools from the costliest down, and then their total.
pub fn ranking(paint: Paint, tools: &Listing) -> String {
    let mut ranked: Vec<_> = tools.named().map(|(name, tool)| (name, tool, Causes::of(tool))).collect();
    ranked.sort_by_key(|(.., causes)| Reverse(causes.total()));
    let mut all = Causes::default();
    let mut text = String::new();
    for (name, tool, causes) in &ranked {
        all.merge(causes);
        let _ = writeln!(text, "  {} (~{} tokens)", paint.styled(Style::Name, name), causes.total());
        let _ = writeln!(text, "      {}", paint.block(6, &explain(*tool, causes)));
    }
    let _ = writeln!(text, "\n{}", paint.block(0, &estimate("The tools cost", all.total())));
    if ranked.len() > 1 {
        let _ = writeln!(text, "  {}", paint.block(2, &shares(&all)));
    }
    if ranked.len() > LONG_RANKING {
        let mut leaders = Vec::new();
        for (name, _, causes) in &ranked[..LEADERS] {
            leaders.push(format!("{} {}%", inline(name), percent(causes.total(), all.total())));
        }
        let _ = writeln!(text, "  {}", paint.block(2, &format!("the costliest: {}", leaders.join(", "))));
    }
    text
}
