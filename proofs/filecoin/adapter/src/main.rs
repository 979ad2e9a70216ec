//! Proofmill's way into Filecoin's circuits, which exist only in Rust. `proofmill` runs this program once for each
//! task, so whatever happens in it ends only that task. The other side is `proofs/filecoin/adapter.cpp`.
//!
//! | command | standard input | standard output |
//! |---|---|---|
//! | `split` | a request | its partitions |
//! | `witness KIND SECTOR_BYTES WIRES BUFFER_BYTES` | a partition's payload | how much of descriptor 3 it filled |
//! | `matrices KIND SECTOR_BYTES` | | the file of matrices |
//! | `aggregate VK SRS` | the partitions' proofs | their aggregate |
//! | `key-name KIND SECTOR_BYTES` | | the key's file name, less its ending |
//!
//! The exit codes are Proofmill's, and a failure's cause goes to standard error.

mod aggregate;
mod matrices;
mod messages;
mod porep;
mod post;
mod registry;
mod snap;
mod witness;

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::FromRawFd;
use std::process::ExitCode;

use anyhow::{bail, ensure, Context, Result};
use filecoin_proofs::{SectorShapeBase, SectorShapeSub8, SectorShapeTop2, SECTOR_SIZE_32_GIB, SECTOR_SIZE_64_GIB};
use memmap2::MmapOptions;

use matrices::Recorder;
use messages::{decode, Invalid, Partition, Payload, Request, VERSION};
use registry::{Kind, Registered};
use witness::Packer;

const BUFFER_DESCRIPTOR: i32 = 3;

/// Calls `porep::$function`, `snap::$function` or `post::$function` for the proof's shape of tree.
macro_rules! dispatch {
    ($proof:expr, $function:ident($($argument:expr),*)) => {
        match $proof.sector_bytes() {
            SECTOR_SIZE_32_GIB => dispatch!($proof, SectorShapeSub8, $function($($argument),*)),
            SECTOR_SIZE_64_GIB => dispatch!($proof, SectorShapeTop2, $function($($argument),*)),
            _ => dispatch!($proof, SectorShapeBase, $function($($argument),*)),
        }
    };
    ($proof:expr, $tree:ty, $function:ident($($argument:expr),*)) => {
        match $proof.kind {
            Kind::PoRep => porep::$function::<$tree>($proof, $($argument),*),
            Kind::Snap => snap::$function::<$tree>($proof, $($argument),*),
            Kind::WindowPoSt | Kind::WinningPoSt => post::$function::<$tree>($proof, $($argument),*),
        }
    };
}

fn read_input() -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).context("cannot read the input")?;
    Ok(bytes)
}

fn write_output(bytes: &[u8]) -> Result<()> {
    let mut output = io::stdout();
    output.write_all(bytes).and_then(|()| output.flush()).context("cannot write the output")
}

fn split() -> Result<()> {
    let input = read_input()?;
    let request: Request = decode(&input, "the request")?;
    ensure!(
        request.version == VERSION,
        "the request is of version {}, and the adapter reads {VERSION}",
        request.version
    );
    let proof = Registered::new(request.kind, request.registered_proof)?;
    let partitions: Vec<Partition> = dispatch!(proof, split(&request))?;
    write_output(&bincode::serialize(&partitions)?)
}

fn witness(proof: Registered, wires: usize, buffer_bytes: usize) -> Result<()> {
    let input = read_input()?;
    let payload: Payload = decode(&input, "the partition")?;
    ensure!(
        payload.version == VERSION,
        "the partition is of version {}, and the adapter reads {VERSION}",
        payload.version
    );
    // SAFETY: the caller lends this file, and leaves it alone until this process has ended.
    let mut buffer = unsafe { MmapOptions::new().len(buffer_bytes).map_mut(BUFFER_DESCRIPTOR) }
        .context("cannot map the witness's buffer")?;
    let mut packer = Packer::new(&mut buffer, wires, &payload.signals)?;
    dispatch!(proof, witness(payload.secrets, &mut packer))?;
    write_output(&(packer.finish()? as u64).to_le_bytes())
}

fn matrices(proof: Registered) -> Result<()> {
    // SAFETY: nothing else in this command writes to standard output. `Stdout` would look for ends of lines.
    let mut recorder = Recorder::new(unsafe { File::from_raw_fd(libc::STDOUT_FILENO) });
    dispatch!(proof, record(&mut recorder))?;
    recorder.finish().context("cannot write the matrices")
}

fn run(arguments: &[&str]) -> Result<()> {
    match *arguments {
        ["split"] => split(),
        ["witness", kind, size, wires, bytes] => {
            witness(Registered::for_circuit(kind, size)?, wires.parse()?, bytes.parse()?)
        }
        ["matrices", kind, size] => matrices(Registered::for_circuit(kind, size)?),
        ["aggregate", vk, srs] => write_output(&aggregate::aggregate(vk, srs, &read_input()?)?),
        ["key-name", kind, size] => {
            let proof = Registered::for_circuit(kind, size)?;
            let version = storage_proofs_core::parameter_cache::VERSION;
            write_output(format!("v{version}-{}\n", dispatch!(proof, key_name())?).as_bytes())
        }
        _ => bail!("this program is run by proofmill, which must be of the same version"),
    }
}

fn main() -> ExitCode {
    // SAFETY: neither call takes a pointer. They end this process with its caller, and keep witnesses out of core dumps.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
    }
    std::panic::set_hook(Box::new(|panic| {
        // The start of the path is where the program was built, which tells its user nothing.
        let file = panic.location().map_or("", |place| place.file());
        let short = file.rsplitn(4, '/').nth(3).map_or(file, |folder| &file[folder.len() + 1..]);
        eprintln!("{}", panic.to_string().replace(file, short).replace('\n', " "));
        std::process::exit(101);
    }));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Err(error) = run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error:#}");
    ExitCode::from(match error {
        _ if error.is::<Invalid>() => 1,
        _ if error.is::<io::Error>() => 3,
        _ => 2,
    })
}
