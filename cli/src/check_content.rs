//! `nythros check-content`.

use std::path::Path;

use anstream::println;
use anyhow::bail;
use nythros_content::Content;

pub fn run(file: &Path) -> anyhow::Result<()> {
    let name = file.display();
    let content = match Content::parse(&nythros_content::read(file)?) {
        Ok(content) => content,
        Err(problems) => {
            problems.iter().for_each(|problem| eprintln!("{name}, {problem}"));
            bail!(
                "{name} has {} {}",
                problems.len(),
                if problems.len() == 1 { "problem" } else { "problems" }
            );
        }
    };
    println!(
        "{name} is valid. Maps: {}, items: {}, monsters: {}, quests: {}, chains: {}, boards: {}",
        content.maps.all().len(),
        content.items.all().len(),
        content.monsters.all().len(),
        content.quests.all().len(),
        content.chains.all().len(),
        content.boards.all().len(),
    );
    Ok(())
}
