//! The Moving AI `.map` format: `type`, `height`, `width`, `map`, and then a line for each row.

use crate::nav::Grid;
use crate::tree::json::Fault;

/// `.`, `G` and `S` are ground; all else blocks.
pub fn read(text: &str) -> Result<Grid, Fault> {
    let mut lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
    let (mut width, mut height) = (None, None);
    for (line, number) in lines.by_ref().take_while(|(line, _)| !line.eq_ignore_ascii_case("map")) {
        let (word, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let cells = || {
            value
                .trim()
                .parse()
                .map_err(|_| Fault::new(format!("{word} must be a whole number")).on_line(number))
        };
        match word.to_lowercase().as_str() {
            "type" => {}
            "width" => width = Some(cells()?),
            "height" => height = Some(cells()?),
            _ => {
                return Err(Fault::new("expected \"type\", \"height\", \"width\" or \"map\"")
                    .on_line(number));
            }
        }
    }
    let (width, height) = width
        .zip(height)
        .ok_or_else(|| Fault::new("the header needs a \"height\" and a \"width\"").on_line(1))?;
    super::too_large(width, height)?;

    let mut costs = Vec::with_capacity(width * height);
    for (row, number) in lines {
        if row.chars().count() != width {
            return Err(Fault::new(format!(
                "this row has {} cells, but the width is {width}",
                row.chars().count()
            ))
            .on_line(number));
        }
        costs.extend(row.chars().map(|letter| u8::from(".GS".contains(letter))));
    }
    match costs.len() / width {
        rows if rows == height => Ok(Grid::new(width, costs)),
        rows => Err(Fault::new(format!("the map has {rows} rows, but the height is {height}"))),
    }
}
