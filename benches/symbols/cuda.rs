//! Compiles `cuda.cu`, and asks it for one round at a time.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use symbols_runtime::Device;
use tempfile::TempDir;

use crate::race::{Outcome, Round};
use crate::settings::{self, Settings};
use support::bench::Result;

pub struct Cuda {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
    description: String,
    _executable: TempDir,
}

impl Cuda {
    /// `None` if the device is not NVIDIA's, or there is no `nvcc`.
    pub fn start(device: &Device) -> Result<Option<Self>> {
        if !support::has_cuda(device) {
            return Ok(None);
        }
        let dir = tempfile::tempdir()?;
        let (source, executable) = (dir.path().join("cuda.cu"), dir.path().join("cuda"));
        std::fs::write(&source, include_str!("cuda.cu"))?;
        std::fs::write(dir.path().join("settings.cl"), settings::SOURCE)?;
        std::fs::write(
            dir.path().join("settings.h"),
            Settings::ON_GPU.declarations(),
        )?;
        let mut nvcc = Command::new("nvcc");
        nvcc.args(["-O3", "-arch=native", "-std=c++17", "-o"])
            .args([&executable, &source]);
        match nvcc.stdout(std::io::stderr()).status() {
            Ok(status) if status.success() => {}
            Ok(status) => return Err(format!("nvcc failed ({status})").into()),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(format!("cannot run nvcc: {error}").into()),
        }

        let mut child = Command::new(executable)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (requests, answers) = child
            .stdin
            .take()
            .zip(child.stdout.take())
            .expect("both are piped");
        let answers = BufReader::new(answers);
        let mut cuda = Self {
            child,
            requests,
            answers,
            description: String::new(),
            _executable: dir,
        };
        cuda.description = cuda.answer()?;
        Ok(Some(cuda))
    }

    /// Its device and version.
    pub fn description(&self) -> &str {
        self.description.trim()
    }

    pub fn run(&mut self, work: &str, size: usize, Round { seed, repeats }: Round) -> Outcome {
        self.requests
            .write_all(format!("{work} {size} {seed} {repeats}\n").as_bytes())?;
        let answer = self.answer()?;
        let mut numbers = answer
            .split_whitespace()
            .map(|number| Ok(number.parse::<f64>()?));
        let nanoseconds = numbers
            .next()
            .unwrap_or_else(|| Result::Err("the answer is empty".into()))?;
        Ok((
            Duration::from_nanos(nanoseconds as u64),
            numbers.collect::<Result<_>>()?,
        ))
    }

    fn answer(&mut self) -> Result<String> {
        let mut line = String::new();
        match self.answers.read_line(&mut line)? {
            0 => Err(format!("the program ended ({})", self.child.wait()?).into()),
            _ => Ok(line),
        }
    }
}

impl Drop for Cuda {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
