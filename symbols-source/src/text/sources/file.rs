//! Gives each file a range of positions, and turns a position back into a line of the text as it is written.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::source::Source;
use crate::limits;
use crate::text::location::Location;

/// An offset in bytes into all the spliced files laid end to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pos(pub u32);

/// The offsets of one place in a file's spliced text and in its written text.
#[derive(Clone, Copy, Default)]
struct Shift {
    spliced_bytes: u32,
    written_bytes: u32,
}

pub struct File {
    pub source: Source,
    pub start: Pos,
    /// The text that the lexer reads.
    pub spliced: Arc<String>,
    /// The place after each trigraph and each line splice.
    shifts: Vec<Shift>,
    /// The offset of each line in the written text.
    line_starts: OnceCell<Vec<u32>>,
}

impl File {
    fn written_offset(&self, pos: Pos) -> usize {
        let offset_bytes = pos.0 - self.start.0;
        let passed = self
            .shifts
            .partition_point(|shift| shift.spliced_bytes <= offset_bytes);
        let shift = self.shifts[..passed].last().copied().unwrap_or_default();
        (shift.written_bytes + (offset_bytes - shift.spliced_bytes)) as usize
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_newlines =
                memchr::memchr_iter(b'\n', self.source.text.as_bytes()).map(|at| at as u32 + 1);
            std::iter::once(0).chain(after_newlines).collect()
        })
    }

    /// The line of `pos`, from 1.
    pub fn line(&self, pos: Pos) -> usize {
        let offset = self.written_offset(pos);
        self.line_starts()
            .partition_point(|&start| start as usize <= offset)
    }
}

#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<Rc<File>>,
    size_bytes: usize,
}

impl Sources {
    /// Returns `None` when the file would take the total past the limit.
    pub fn add(&mut self, source: Source) -> Option<Rc<File>> {
        if self.size_bytes + source.text.len() > limits::SOURCE_BYTES {
            return None;
        }
        let (spliced, shifts) = splice(&source.text);
        let start = Pos(self.size_bytes as u32);
        self.size_bytes += spliced.len() + 1;
        let file = Rc::new(File {
            source,
            start,
            spliced,
            shifts,
            line_starts: OnceCell::new(),
        });
        self.files.push(file.clone());
        Some(file)
    }

    pub fn size_bytes(&self) -> usize {
        self.size_bytes
    }

    /// Whether any file has this text, even in a comment.
    pub fn mention(&self, text: &str) -> bool {
        let has_text = |file: &Rc<File>| file.spliced.contains(text);
        self.files.iter().any(has_text)
    }

    pub fn file_of(&self, pos: Pos) -> Option<&File> {
        let earlier = &self.files[..self.files.partition_point(|file| file.start.0 <= pos.0)];
        earlier.last().map(Rc::as_ref)
    }

    /// Whether a position is in one of the library's own files.
    pub fn is_standard(&self, pos: Pos) -> bool {
        self.file_of(pos)
            .is_some_and(|file| file.source.is_standard)
    }

    pub fn locate(&self, pos: Pos) -> Option<Location> {
        let file = self.file_of(pos)?;
        let line = file.line(pos);
        let line_start = file.line_starts()[line - 1] as usize;
        let text = file.source.text[line_start..].split('\n').next()?;
        let before = text.get(..file.written_offset(pos) - line_start)?;
        Some(Location::new(
            &file.source.name,
            line,
            before,
            &text[before.len()..],
        ))
    }
}

/// Replaces trigraphs and removes each backslash that ends a line.
fn splice(written: &Arc<String>) -> (Arc<String>, Vec<Shift>) {
    let bytes = written.as_bytes();
    let mut spliced = String::new();
    let mut shifts = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr2_iter(b'\\', b'?', bytes) {
        let (character, mut end) = match bytes[at..] {
            _ if at < copied => continue,
            [b'\\', ..] => ('\\', at + 1),
            [b'?', b'?', third, ..] => match trigraph(third) {
                Some(character) => (character, at + 3),
                None => continue,
            },
            _ => continue,
        };
        let blanks = bytes[end..]
            .iter()
            .take_while(|&&byte| byte == b' ' || byte == b'\t')
            .count();
        let joins_lines = character == '\\' && bytes.get(end + blanks) == Some(&b'\n');
        if !joins_lines && end == at + 1 {
            continue;
        }
        spliced.push_str(&written[copied..at]);
        if joins_lines {
            end += blanks + 1;
        } else {
            spliced.push(character);
        }
        copied = end;
        shifts.push(Shift {
            spliced_bytes: spliced.len() as u32,
            written_bytes: end as u32,
        });
    }
    if shifts.is_empty() {
        return (written.clone(), shifts);
    }
    spliced.push_str(&written[copied..]);
    (Arc::new(spliced), shifts)
}

/// The character that `??` and `third` stand for (C99 5.2.1.1).
fn trigraph(third: u8) -> Option<char> {
    Some(match third {
        b'=' => '#',
        b'/' => '\\',
        b'\'' => '^',
        b'(' => '[',
        b')' => ']',
        b'!' => '|',
        b'<' => '{',
        b'>' => '}',
        b'-' => '~',
        _ => return None,
    })
}
