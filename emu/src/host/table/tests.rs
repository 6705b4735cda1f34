use std::io::{Cursor, Write};

use super::*;

const COLUMNS: [Column; 5] = [
    Column::required("name").or_else(&["ticker"]),
    Column::required("spot"),
    Column::required("vol").or(&["volatility", "iv"]),
    Column::YEARS,
    Column::optional("dividend"),
];

type Quote = (String, f64, f64, f64);

fn read_with(bytes: impl Into<Vec<u8>>, conventions: Conventions) -> Result<Vec<Quote>, String> {
    let quote = |row: Row| {
        let [name, spot, vol, years] = row.cells();
        Ok((name.text()?.to_owned(), spot.number()?, vol.fraction(5.0)?, years.years()?))
    };
    let table = Table::open(&Source::text("t", bytes), &COLUMNS, conventions);
    table.and_then(|mut table| table.collect(5000, quote)).map_err(|error| error.to_string())
}

fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<Quote>, String> {
    read_with(bytes, Conventions { today: "2027-01-01".parse().ok(), ..Conventions::default() })
}

fn quotes() -> Result<Vec<Quote>, String> {
    Ok(vec![("Aé".to_owned(), 1234.5, 0.07, 1.0), ("B".to_owned(), 2000.0, 0.125, 0.2)])
}

const CLEAN: &str = "name,spot,vol,years\nAé,1234.5,0.07,1\nB,2000,0.125,0.2\n";

#[test]
fn files_as_people_save_them() {
    let variants = [
        CLEAN,
        "\u{feff}name,spot,vol,years\r\nAé,1234.5,0.07,1\r\nB,2000,0.125,0.2",
        "name,spot,vol,years\rAé,1234.5,0.07,1\rB,2000,0.125,0.2\r",
        "sep=;\nName;Spot;Vol;Years\nAé;1.234,5;0,07;1\nB;2.000;0,125;0,2\n",
        "NAME\tSPOT\tIV\tYEARS\nAé\t1 234,5\t7 %\t1\nB\t2\u{a0}000\t12,5%\t0,2\n",
        "Spot, vol and more\n\n,,,\n Ticker , Spot ($), Vol (%), T,note\nAé,\"$1,234.50\",7,1,x\n,,,\nB,\"2,000\",12.5,.2\n",
        "name|ticker|spot|volatility_pct|Expiry Date\nAé|x|1'234.5|7%|2028-01-01\nB|y|2e3|12.5|15-Mar-27\n",
        "name,spot,vol,years\nAé,1234.5,0.07,12M\nB,2000,0.125,0.2y\n",
        "name,spot,vol,maturity,\nAé,+1234.5,0.07,1Y,note\nB,2000,0.125,03/15/2027 16:00,,\n",
    ];
    for text in variants {
        assert_eq!(read(text), quotes(), "{text}");
    }
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| [0xfeff].into_iter().chain(CLEAN.encode_utf16()).flat_map(to_bytes);
    assert_eq!(read(utf16(u16::to_le_bytes).collect::<Vec<_>>()), quotes());
    assert_eq!(read(utf16(u16::to_be_bytes).collect::<Vec<_>>()), quotes());
}

#[test]
fn what_is_unclear_is_refused_with_its_cause() {
    let cases = [
        ("name,spot,vol,years\n\nA,1,55,1", "t:3: vol `55` looks like a percentage; write 0.55 or 55%"),
        ("name,spot,vol,years\r\nA,1,1,1\r\nA,5%,1,1", "t:3: spot `5%` is a percentage"),
        ("name,spot,vol,years\nA,1,nan,1", "t:2: vol `nan` is not a finite number"),
        ("name,spot,vol,years\nA,1 2,1,1", "t:2: spot `1 2` is not a number"),
        ("name,spot,vol,years\nA,1,1", "t:2: years is empty"),
        ("name,spot,vol,years\nA,1,234.5,1,1", "t:2: the row has 5 cells and the header 4"),
        ("name;spot;vol;years\nA;1,234;1;1", "t:2: spot `1,234` could be thousands or a fraction; give --decimal"),
        ("name;spot;vol;years\nA;1.234;0.5;0,5", "t:2: spot `1.234` could be thousands or a fraction"),
        ("name,spot,vol,expiry\nA,1,1,03/04/2027", "t:2: expiry `03/04/2027` could be 2027-04-03 or 2027-03-04"),
        ("name,spot,vol,expiry\nA,1,1,30", "t:2: expiry `30` is not a date"),
        ("name,spot,vol,expiry\nA,1,1,2026-12-31", "t:2: expiry `2026-12-31` is before today"),
        ("name,spot,vol,iv,years\n", "t:1: columns `vol` and `iv` could both be vol"),
        ("title\nname,spot,sigma,years\n", "t:2: no column vol; the header has name, spot, sigma, years"),
        ("A,1,1,1\n", "t: found no header"),
        ("", "t: found no header"),
        ("name,spot,vol,years,note\nA,1,1,1,\"5 inch\nB,1,1,1,\n", "t:2: a quote opens and is never closed"),
    ];
    for (text, message) in cases {
        let error = read(text).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
    assert!(read(b"name,spot,vol,years\nA,1,1,1\nA\xe9,1,1,1").unwrap_err().starts_with("t:3: this is not UTF-8"));
}

#[test]
fn the_advice_works() {
    let text = "name;spot;vol;expiry\nA;1,234;1;03/04/2027";
    let mut conventions = Conventions { decimal: "comma".parse().ok(), dates: "mdy".parse().ok(), today: None };
    assert!(read_with(text, conventions).unwrap_err().contains("give --today"));
    conventions.today = "2027-03-03".parse().ok();
    assert_eq!(read_with(text, conventions), Ok(vec![("A".to_owned(), 1.234, 1.0, 1.0 / 365.0)]));
}

#[test]
fn limits_are_kept() {
    let rows = |count| format!("name,spot,vol,years\n{}", "A long name,1,1,1\n".repeat(count));
    assert_eq!(read(rows(5000)).unwrap().len(), 5000);
    assert!(read(rows(5001)).unwrap_err().contains("more than 5000 rows"));
    assert!(read(rows(1) + &"x".repeat(MAX_ROW_BYTES + 1)).unwrap_err().starts_with("t:3: the row is longer"));
    assert!(read(rows(1) + &",".repeat(MAX_ROW_BYTES + 1)).unwrap_err().starts_with("t:3: the row is longer"));
    assert!(read(",".repeat(MAX_COLUMNS) + &rows(1)).unwrap_err().contains("more than 1024 columns"));
}

fn workbook(rows: &str) -> Vec<u8> {
    workbook_with("", rows, "")
}

/// A sheet of `notes`, and then one of `rows` with `after` them. Styles 1 to 3 are a percentage, a date and dollars.
fn workbook_with(notes: &str, rows: &str, after: &str) -> Vec<u8> {
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: &str, to: &str, target: &str| format!(r#"<Relationship Id="{id}" Type="{kind}/{to}" Target="{target}"/>"#);
    let sheets = r#"<sheet name="Notes" r:id="a"/><sheet name="Quotes" r:id="b"/>"#;
    let styles = r#"<xf numFmtId="0"/><xf numFmtId="10"/><xf numFmtId="14"/><xf numFmtId="7"/>"#;
    let links = link("a", "worksheet", "worksheets/a.xml") + &link("b", "worksheet", "worksheets/b.xml");
    let files = [
        ("_rels/.rels", format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{kind}"><sheets>{sheets}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", format!("<styleSheet><cellXfs>{styles}</cellXfs></styleSheet>")),
        ("xl/worksheets/a.xml", format!("<worksheet><sheetData>{notes}</sheetData></worksheet>")),
        ("xl/worksheets/b.xml", format!("<worksheet><sheetData>{rows}</sheetData>{after}</worksheet>")),
    ];
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn text(text: &str) -> String {
    format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#)
}

fn number(style: u32, value: f64) -> String {
    format!(r#"<c s="{style}"><v>{value}</v></c>"#)
}

/// The cells start in column B.
fn row(line: u32, cells: &[String]) -> String {
    format!(r#"<row r="{line}"><c/>{}</row>"#, cells.concat())
}

#[test]
fn what_a_workbook_hides_is_refused_or_remarked_on() {
    let header = row(1, &["name", "spot", "vol", "years", "dividend", "note"].map(text));
    let with = |vol: String, dividend: &str| {
        format!("{header}{}", row(2, &[text("A"), number(3, 9.0), vol, number(0, 1.0), dividend.to_owned()]))
    };
    let dividend = |cell| with(number(0, 0.2), cell);
    let merged = |range| format!(r#"<mergeCells><mergeCell ref="{range}"/></mergeCells>"#);
    for (book, cause) in [
        (workbook(&with(number(3, 0.2), "")), "t[Quotes]:2: vol `0.2` is marked as money"),
        (workbook(&dividend("<c><f>D2/10</f><v/></c>")), "t:2: the formula under `dividend` has no saved result"),
        (workbook_with("", &dividend(""), &merged("F2:F3")), "t:2: cells under `dividend` are merged"),
    ] {
        let error = read(book).unwrap_err();
        assert!(error.starts_with(cause), "{error}");
    }
    let computed = dividend(r#"<c t="str"><f>""</f><v></v></c>"#);
    assert_eq!(read(workbook_with("", &computed, &merged("G2:G3"))), Ok(vec![("A".to_owned(), 9.0, 0.2, 1.0)]));

    let twice = Source::text("t", workbook_with(&computed, &computed, ""));
    let remarks = Table::open(&twice, &COLUMNS, Conventions::default()).unwrap().header().remarks();
    assert_eq!(remarks, ["t[Notes]: sheets not read, though they have the same columns: Quotes"]);
}

#[test]
fn a_workbook_reads_as_it_looks() {
    let rows = [
        row(3, &["Name", "Spot", "Vol (%)", "Expiry"].map(text)),
        row(4, &[text("Aé"), number(0, 1234.5), number(1, 0.07), number(2, 46753.0), text("a side note")]),
        row(6, &[text("B"), text("2,000"), number(0, 12.5), text("2027-03-15")]),
        row(9, &[text("Total")]),
    ];
    assert_eq!(read(workbook(&rows[..3].concat())), quotes());
    assert!(read(workbook(&rows.concat())).unwrap_err().starts_with("t[Quotes]:9: spot is empty"));
    assert!(read(&workbook("")[..100]).unwrap_err().contains("cannot be read as an .xlsx workbook"));
}

#[test]
fn text_stays_text_and_numbers_are_short() {
    let mut lines = Lines::default();
    let texts = ["=1+1", " @x", "-2+3+cmd|x", "-0,05", "-5%", "-", "a\"b"].map(Value::Text);
    let numbers =
        [Value::Number(5.0), Value::Number(0.1 + 0.2), Value::Number(-3e-7), Value::Hex(0xa, 9), Value::Empty];
    texts.into_iter().chain(numbers).for_each(|value| lines.push(value));
    lines.end();
    let expected = "'=1+1,' @x,'-2+3+cmd|x,\"-0,05\",-5%,-,\"a\"\"b\",5,0.30000000000000004,-3e-7,00a,\n";
    assert_eq!(String::from_utf8(lines.0).unwrap(), expected);
}

/// With any delimiter but a comma, every row takes the parser's way.
#[test]
fn plain_rows_are_split_and_numbered_as_the_parser_does() {
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;

    let pieces = ["a", "1.5", "é", " ", ",", ",", "\n", "\n", "\r\n", "\r", "-"];
    let (mut random, mut plain) = (crate::host::Random::seed_from_u64(1), 0);
    for _ in 0..300 {
        let text: String = (0..40).map(|_| *pieces.choose(&mut random).unwrap()).chain(["\n"]).collect();
        let [commas, bars] = [",", "|"].map(|delimiter| {
            let (text, mut records) = (text.replace(',', delimiter), Records::default());
            let input = BufReader::with_capacity(23, text.as_bytes());
            Splitter::new(input, delimiter.as_bytes()[0]).fill(&mut records, usize::MAX, usize::MAX).unwrap();
            let rows =
                (0..records.len()).map(|index| records.get(index)).inspect(|row| plain += u32::from(row.is_plain));
            rows.map(|row| (row.line, row.cells().map(str::to_owned).collect::<Vec<_>>())).collect::<Vec<_>>()
        });
        assert_eq!(commas, bars, "{text:?}");
    }
    assert!(plain > 300, "only {plain} rows were plain");
}
