//! Runs the same files on microtick and on each peer that is on the `PATH`, as whole processes, in
//! turns. Checks that they print the same, and prints how many times as fast microtick is, with
//! everyone's peak memory.
//!
//! `cargo bench --bench compare -- [FILE or NAME…]`; see `docs/performance.md`.

mod measure;
mod programs;

use std::process::ExitCode;

use measure::{Engine, Measurement, measure};
use programs::Group;

type Failure = Box<dyn std::error::Error>;

const ENGINES: &[Engine] = &[
    Engine { name: "microtick", command: &[env!("CARGO_BIN_EXE_microtick")] },
    Engine { name: "QuickJS", command: &["qjs"] },
    Engine { name: "Node, no JIT", command: &["node", "--jitless"] },
    Engine { name: "Node", command: &["node"] },
    Engine { name: "Bun", command: &["bun"] },
];

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let engines: Vec<_> = ENGINES.iter().filter(|engine| engine.is_installed()).collect();
    let result = programs::select(&words)
        .and_then(|groups| groups.iter().try_for_each(|group| print_table(group, &engines)));
    let Err(failure) = result else { return ExitCode::SUCCESS };
    eprintln!("error: {failure}");
    ExitCode::FAILURE
}

fn print_table(group: &Group, engines: &[&Engine]) -> Result<(), Failure> {
    println!();
    print_row(&group.name, engines.iter().map(|engine| engine.name.to_owned()));
    println!("|---|{}", "--:|".repeat(engines.len()));
    let mut ratios = vec![Vec::new(); engines.len()];
    for file in &group.files {
        let row = programs::assemble(group, file)
            .and_then(|assembled| measure(engines, &assembled))
            .map_err(|failure| format!("{}: {failure}", file.display()))?;
        let own_time = row[0].expect("microtick succeeded").time;
        let cells = row.iter().zip(&mut ratios).enumerate().map(|(column, (cell, ratios))| {
            let Some(Measurement { time, peak_kilobytes }) = cell else { return "–".to_owned() };
            let memory = peak_kilobytes.map(|peak| format!(", {} MB", peak.div_ceil(1024)));
            let speed = if column == 0 {
                let milliseconds = own_time.as_secs_f64() * 1e3;
                format!("{milliseconds:.*} ms", if milliseconds < 10.0 { 2 } else { 0 })
            } else {
                ratios.push(time.div_duration_f64(own_time));
                format!("{:.2}x", time.div_duration_f64(own_time))
            };
            speed + &memory.unwrap_or_default()
        });
        print_row(&programs::stem(file), cells);
    }
    if group.files.len() > 1 {
        print_row("Geometric mean", ratios.iter().map(|ratios| geometric_mean(ratios)));
    }
    Ok(())
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

fn geometric_mean(ratios: &[f64]) -> String {
    let mean = ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64;
    if ratios.is_empty() { String::new() } else { format!("**{:.2}x**", mean.exp()) }
}
