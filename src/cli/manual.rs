//! `rayster completions` and `rayster man`, which are made from the same declarations as `--help`.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::terminal::print;
use super::{Command, CommandResult, Status};

pub fn completions(shell: Shell) -> CommandResult {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "rayster", &mut script);
    print(&String::from_utf8_lossy(&script).trim_end()).map(|()| Status::Success)
}

pub fn page() -> CommandResult {
    print(&roff().expect("a page always renders into memory").trim_end()).map(|()| Status::Success)
}

/// One page, with a section for each command.
fn roff() -> io::Result<String> {
    let mut command = Command::command().disable_help_subcommand(true);
    let mut page = Vec::new();
    command.build();
    let whole = Man::new(command.clone());
    [Man::render_title, Man::render_name_section, Man::render_synopsis_section]
        .iter()
        .try_for_each(|section| section(&whole, &mut page))?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for subcommand in command.get_subcommands() {
        let part = Man::new(subcommand.clone());
        let mut text = Vec::new();
        [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section]
            .iter()
            .try_for_each(|section| section(&part, &mut text))?;
        let text = String::from_utf8_lossy(&text).replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        page += &format!(".SH \"RAYSTER {}\"\n{text}", subcommand.get_name().to_uppercase());
    }
    Ok(
        page + ".SH \"EXIT STATUS\"\n0 when done; 1 when pictures differ; 2 for bad input or usage, output that can't be written, or too little memory.\n"
    )
}
