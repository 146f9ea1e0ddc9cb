//! Runs a file's tests in a child process, so that a driver which crashes or hangs fails only one of them.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use symbols_runtime::Runtime;

use crate::header::TestFile;
use crate::{Result, Runner};

/// Starts each of the child's own lines, since drivers and kernels print too.
const MARK: &str = "@piglit ";
const BUILT: &str = "built";
const PASSED: &str = "passed";
const PATIENCE: Duration = Duration::from_secs(180);

pub type Outcome = std::result::Result<(), String>;

/// The child's side. Prints a line for the build, and one for each test from `first` on.
pub fn serve<R: Runner>(path: &str, first: &str) -> Result<()> {
    let file = TestFile::read(path.as_ref())?;
    let print = |result: Result<&str>| match result {
        Ok(word) => println!("\n{MARK}{word}"),
        Err(error) => println!("\n{MARK}failed: {}", error.to_string().replace('\n', " ")),
    };
    match R::build(Runtime::new()?, &file) {
        Ok(runner) => {
            print(Ok(BUILT));
            file.tests[first.parse()?..]
                .iter()
                .for_each(|test| print(runner.run(test).map(|()| PASSED)));
        }
        Err(error) => print(Err(error)),
    }
    Ok(())
}

/// The outcome of each of a file's `count` tests. `side` is the option that makes this program [`serve`].
pub fn outcomes(side: &str, path: &Path, count: usize) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    while outcomes.len() < count {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(side).arg(path).arg(outcomes.len().to_string());
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let (sender, receiver) = mpsc::channel();
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        std::thread::spawn(move || {
            let lines = output.split(b'\n').map_while(std::io::Result::ok);
            let mut lines = lines.filter_map(|line| {
                Some(
                    String::from_utf8_lossy(&line)
                        .strip_prefix(MARK)?
                        .to_owned(),
                )
            });
            lines.try_for_each(|line| sender.send(line))
        });
        let next = || {
            receiver
                .recv_timeout(PATIENCE)
                .map_err(|error| match error {
                    RecvTimeoutError::Timeout => "hung".to_owned(),
                    RecvTimeoutError::Disconnected => "crashed".to_owned(),
                })
        };

        match next() {
            Ok(line) if line == BUILT => {
                while outcomes.len() < count {
                    let line = next();
                    let is_lost = line.is_err();
                    outcomes.push(
                        line.and_then(|line| if line == PASSED { Ok(()) } else { Err(line) }),
                    );
                    if is_lost {
                        break;
                    }
                }
            }
            Ok(why) | Err(why) => outcomes.resize(count, Err(format!("the build {why}"))),
        }
        child.kill()?;
        child.wait()?;
    }
    Ok(outcomes)
}
