//! The uids in a CSV or text file, as people and spreadsheets save it. They stay text, zeros and all.

use nythros_types::{PlayerId, Refusal};

use crate::{MAX_INPUT_BYTES, plan::MAX_LISTED_PLAYERS};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Without spaces and signs, in lower case. Earlier ones win: a table may number its rows as `id`.
const HEADINGS: [&[&str]; 3] = [
    &["uid", "uids"],
    &["playerid", "playerids", "playeruid", "userid", "userids", "accountid", "玩家id", "用户id"],
    &["id", "ids", "player", "players", "user", "users"],
];
const SUM_LABELS: [&str; 5] = ["total", "totals", "grandtotal", "sum", "合计"];
/// A failed lookup, in the languages that write it with neither a slash nor a closing sign.
const NOT_AVAILABLE: [&str; 8] =
    ["NV", "NB", "N.A.", "SAKNAS", "PUUTTUU", "YOK", "HIÁNYZIK", "NENÍ_K_DISPOZICI"];
/// How far down a heading is looked for.
const HEAD_ROWS: usize = 20;

/// A line's number, and its cells.
type Row = (u64, Vec<String>);

/// `column` is a heading, a number from 1, or empty.
pub fn read(file: &[u8], column: &str) -> Result<Vec<String>, Refusal> {
    if file.len() > MAX_INPUT_BYTES {
        return Err(Refusal::invalid(format!("the file may be at most {MAX_INPUT_BYTES} bytes long")));
    }
    if file.starts_with(b"PK\x03\x04") || file.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Refusal::invalid("the file is a workbook; save it as CSV"));
    }
    let text = encoding_rs::UTF_8.decode(file).0.replace("\r\n", "\n").replace('\r', "\n");
    let separator = separator_of(&text);
    let head: Vec<Row> = rows(&text, separator).take(HEAD_ROWS).collect();
    let (heading_row, index) = find_column(&head, column)?;
    let heading_line = heading_row.map_or(0, |(line, _)| *line);
    let heading = heading_row.map(|(_, cells)| &cells[index]);

    let width = heading_row.or(head.first()).map_or(0, |(_, cells)| cells.len());
    let looks_like_a_row = |text: &str| {
        let cells: Vec<_> = text.split(char::from(separator)).collect();
        cells.len() == width && cells.get(index).is_some_and(|cell| is_uid(&unwrapped(cell)))
    };

    let (mut uids, mut last_line) = (Vec::<String>::new(), 0);
    for (line, cells) in rows(&text, separator).filter(|(line, _)| *line > heading_line) {
        if cells.iter().flat_map(|cell| cell.lines().skip(1)).any(looks_like_a_row) {
            return Err(Refusal::invalid(format!("line {line} opens a quote that takes in the next rows")));
        }
        let cell = cells.get(index).cloned().unwrap_or_default();
        let is_no_row =
            cells.len() < width || (index == 0 && (cells.len() > width || cell.starts_with("# ")));
        // Files that were joined repeat their heading.
        let is_heading = heading.is_some_and(|heading| plain(heading) == plain(&cell));
        if is_heading || (opens_a_comment(&cells[0]) && !is_uid(&cell) && is_no_row) {
            continue;
        }
        if heading.is_none() && column.is_empty() && filled(&cells).count() > 1 {
            return Err(several_columns(line));
        }
        if uids.len() == MAX_LISTED_PLAYERS {
            return Err(Refusal::invalid(format!("the list may have at most {MAX_LISTED_PLAYERS} entries")));
        }
        uids.push(PlayerId::parse("uid", &cell).map_err(|_| not_a_uid(line, &cell))?.into());
        last_line = line;
    }
    match &uids[..] {
        [] => Err(Refusal::invalid("the file lists no uid")),
        [_, .., last] if SUM_LABELS.contains(&&*plain(last)) => {
            Err(Refusal::invalid(format!("line {last_line}: {last:?} looks like a sum; remove that row")))
        }
        [first, rest @ ..] if heading.is_none() && !has_digit(first) && is_all_numbers(rest) => {
            Err(Refusal::invalid(format!("{first:?} may be a heading; write uid above the first player")))
        }
        _ => Ok(uids),
    }
}

fn is_uid(cell: &str) -> bool {
    PlayerId::parse("", cell).is_ok()
}

fn opens_a_comment(cell: &str) -> bool {
    cell.starts_with('#') && !is_formula_error(cell)
}

/// `#N/A`, `#DIV/0!`, `#NAME?` and their like in any language.
fn is_formula_error(cell: &str) -> bool {
    let Some(name) = cell.strip_prefix('#') else { return false };
    // In a legacy encoding, the letters beyond ASCII are unreadable.
    let is_garbled = name.contains(char::REPLACEMENT_CHARACTER);
    let is_marked = name.ends_with(['!', '?']) || name.contains('/') || NOT_AVAILABLE.contains(&name);
    !name.contains(|sign: char| sign.is_lowercase() || sign == ' ')
        && (is_garbled || (is_marked && name.contains(char::is_uppercase)))
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|character: char| character.is_ascii_digit())
}

fn is_number(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_all_numbers(cells: &[String]) -> bool {
    !cells.is_empty() && cells.iter().all(|cell| is_number(cell))
}

fn plain(cell: &str) -> String {
    cell.to_lowercase().replace(|character: char| !character.is_alphanumeric(), "")
}

/// The one that most of the first lines have.
fn separator_of(text: &str) -> u8 {
    let lines_with = |separator: &u8| {
        let has_several = |(_, cells): &Row| cells.len() > 1;
        rows(text, *separator).take(5 * HEAD_ROWS).filter(has_several).count()
    };
    // Of equals the last wins, since a comma is also a decimal sign.
    SEPARATORS.into_iter().max_by_key(lines_with).unwrap_or(b',')
}

/// Without empty rows, comments, and the line in which Excel names its separator.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    let row = |record: csv::StringRecord| {
        // A record's position is that of any empty lines before it.
        let at = record.position().map_or((1, 0), |at| (at.line(), at.byte() as usize));
        let skipped = text[at.1..].bytes().take_while(|byte| *byte == b'\n').count();
        (at.0 + skipped as u64, record.iter().map(unwrapped).collect::<Vec<_>>())
    };
    let is_data = |(_, cells): &Row| {
        // With more cells, it may be a row that starts with a ticket such as #4711.
        let is_comment = opens_a_comment(&cells[0]) && filled(cells).count() == 1;
        filled(cells).next().is_some() && !is_comment && !cells[0].starts_with("sep=")
    };
    reader.into_records().flatten().map(row).filter(is_data)
}

/// Spreadsheets keep a number's zeros as `="007"` or `'007`.
fn unwrapped(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_prefix("=\"").unwrap_or(cell).trim_matches(['"', '\'', '\u{feff}']).trim().to_owned()
}

fn filled(cells: &[String]) -> impl Iterator<Item = usize> {
    (0..cells.len()).filter(|index| !cells[*index].is_empty())
}

/// Gives the row of headings, if there is one, and the column's index.
fn find_column<'a>(head: &'a [Row], wanted: &str) -> Result<(Option<&'a Row>, usize), Refusal> {
    let number = wanted.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let find = |names: &[&str]| -> Option<(&'a Row, usize)> {
        head.iter().find_map(|row| {
            let (_, cells) = row;
            let is_it = |index: &usize| {
                number.is_none_or(|number| number == *index) && names.contains(&&*plain(&cells[*index]))
            };
            Some((row, filled(cells).find(is_it)?))
        })
    };
    if !wanted.is_empty() && number.is_none() {
        return find(&[&plain(wanted)])
            .map(|(row, index)| (Some(row), index))
            .ok_or_else(|| Refusal::invalid(format!("no column has the heading {wanted:?}")));
    }
    let first_filled = head.first().and_then(|(_, cells)| filled(cells).next());
    // In a list without columns, a later "player" is a uid, unless it follows a title.
    let is_heading = |(row, _): &(&Row, usize)| {
        let mut above = head.iter().take_while(|earlier| earlier.0 < row.0);
        above.all(|(_, cells)| cells.len() > 1 || !has_digit(&cells[0]) || !is_uid(&cells[0]))
    };
    let Some((row, index)) = HEADINGS.into_iter().filter_map(find).find(is_heading) else {
        return Ok((None, number.or(first_filled).unwrap_or(0)));
    };
    // A vague word beside a number is data, and two of them leave the column open.
    let (line, cells) = row;
    let is_vague = |cell: &String| HEADINGS[2].contains(&&*plain(cell));
    let rivals = cells.iter().filter(|cell| is_vague(cell) || is_number(cell)).count();
    if number.is_none() && is_vague(&cells[index]) && rivals > 1 {
        return Err(several_columns(*line));
    }
    Ok((Some(row), index))
}

fn several_columns(line: u64) -> Refusal {
    Refusal::invalid(format!(
        "line {line} has several columns, and none has a heading such as uid; name the column"
    ))
}

fn not_a_uid(line: u64, cell: &str) -> Refusal {
    let shown: String = cell.chars().take(80).collect();
    Refusal::invalid(match cell.replace(',', ".").parse::<f64>() {
        _ if cell.is_empty() => format!("line {line} has no uid"),
        _ if is_formula_error(cell) => {
            format!("line {line}: {shown:?} is a formula's error in place of a uid")
        }
        Ok(_) => format!(
            "line {line}: {shown:?} was saved as a number; format the column as text, and fill it in again"
        ),
        Err(_) => {
            format!("line {line}: {shown:?} is not a uid; if it is a title, add the heading uid below it")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::read;

    #[test]
    fn a_list_reads_alike_however_it_was_saved() {
        let utf16: Vec<u8> = "\u{feff}Name\tUID\r\nJosé\t007\r\n李\t1002\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (file, column) in [
            (&b"007\n1002"[..], ""),
            (b"\xef\xbb\xbf\r\n 007 \r\n\r\n\"1002\"\r\n", ""),
            (b"uid\r007\r1002\r", ""),
            (b"# outage\nPlayers hit, 3 January\n\nPlayer ID\n007\nPlayer ID\n1002\n", ""),
            (b"sep=;\nid;name;Player_Id;paid\n1;Jos\xe9;=\"007\";1,5\n;;;\n2;\"B; \nC\";'1002;2,5\n", ""),
            (b",007,\n,1002,\n", ""),
            (b"ticket,uid,note\n#4711,007,\n# later, by phone\nx,UID,y\n4712,1002,\n", ""),
            (b"who,hero\nx,007\ny,1002\n", "Hero"),
            (b"x|007\ny|1002\n", "2"),
            (&utf16, ""),
        ] {
            assert_eq!(
                read(file, column),
                Ok(vec!["007".to_owned(), "1002".to_owned()]),
                "{}",
                file.escape_ascii()
            );
        }
        assert_eq!(read(b"1001\nplayer\n1002\n", "").unwrap().len(), 3);
    }

    #[test]
    fn what_cannot_be_told_is_named() {
        for (file, cause) in [
            ("1001,500\n1002,500\n", "line 1 has several columns"),
            ("uid\n1001\n\n\n1.23457E+15\n", "line 5: \"1.23457E+15\" was saved as a number"),
            ("Players hit\n1001\n", "line 1: \"Players hit\" is not a uid"),
            ("uid,name\n1001,a\n,b\n", "line 3 has no uid"),
            ("uid,note\n1001,\"5 inch\n1002,b\n", "line 2 opens a quote"),
            ("id,player\n1,1001\n", "line 1 has several columns"),
            ("1001,user\n1002,admin\n", "line 1 has several columns"),
            ("uid,paid\n1001,5\nTotal,5\n", "line 3: \"Total\" looks like a sum"),
            ("Spieler\n1001\n1002\n", "\"Spieler\" may be a heading"),
            ("uid,name\n1001,Ann\n#N/A,Bob\n", "line 3: \"#N/A\" is a formula's error"),
            ("1001\n#DIV/0!\n1002\n", "line 2: \"#DIV/0!\" is a formula's error"),
            ("uid;name\n#NV;\n1002;Cy\n", "line 2: \"#NV\" is a formula's error"),
            ("uid,name\n1001,Ann\n#4711,Bob\n", "line 3: \"#4711\" is not a uid"),
            ("uid\n", "the file lists no uid"),
            ("PK\x03\x04", "the file is a workbook"),
        ] {
            let refusal = read(file.as_bytes(), "").unwrap_err();
            assert!(refusal.message.starts_with(cause), "{refusal}");
        }
        let in_windows_1251 = read(b"1001\n#\xcd/\xc4\n1002\n", "").unwrap_err();
        assert!(in_windows_1251.message.contains("a formula's error"), "{in_windows_1251}");
    }
}
