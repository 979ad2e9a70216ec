//! Filecoin's own crates, as the tests' reference. It shares no code with the adapter.
//!
//! | command | does |
//! |---|---|
//! | `requests FOLDER` | seals sectors of 2 KiB, and writes a request of each kind as `proofmill submit` reads them |
//! | `keys` | makes the two PoSt keys for 2 KiB and the SRS with bellperson, in `FIL_PROOFS_PARAMETER_CACHE` |
//! | `verify PROOF REQUEST...` | exits with 0 if `filecoin-proofs` accepts the proof; a WindowPoSt takes all its partitions |
//! | `vanilla REQUEST` | exits with 0 if the crates accept the request's vanilla proofs |
//! | `witness REQUEST PARTITION` | prints the SHA-256 of the gadgets' witness, packed |
//! | `abc REQUEST PARTITION` | prints the SHA-256 of a, of b and of c |

mod evaluate;
mod request;
mod sectors;
mod vanilla;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{bail, Result};
use bellperson::groth16::aggregate::setup_fake_srs;
use blstrs::Bls12;
use filecoin_proofs::parameters::{window_post_public_params, winning_post_public_params};
use filecoin_proofs::{
    verify_empty_sector_update_proof, verify_seal, verify_window_post, verify_winning_post, PublicReplicaInfo,
    SectorShape2KiB, SectorShape32GiB, SectorShape64GiB,
};
use rand::{rngs::StdRng, SeedableRng};
use storage_proofs_core::{compound_proof::CompoundProof, parameter_cache::parameter_cache_srs_key_path};
use storage_proofs_post::fallback::FallbackPoStCompound;

use evaluate::Evaluator;
use request::{porep_config, post_config, Kind, Request, Shape};

fn keys() -> Result<()> {
    type Tree = SectorShape2KiB;
    let mut random = StdRng::seed_from_u64(1);
    let winning = winning_post_public_params::<Tree>(&post_config(0))?;
    for parameters in [winning, window_post_public_params::<Tree>(&post_config(10))?] {
        FallbackPoStCompound::<Tree>::verifying_key(Some(&mut random), &parameters)?;
    }
    Ok(setup_fake_srs::<Bls12, _>(&mut random, 16).write(&mut File::create(parameter_cache_srs_key_path("", 0))?)?)
}

fn verify<Tree: Shape>(proof: &[u8], requests: &[Request]) -> Result<bool> {
    let request = &requests[0];
    let prover = request.prover_id();
    let mut replicas = Vec::new();
    if matches!(request.proof_kind, Kind::WindowPostPartition | Kind::WinningPost) {
        for sector in requests.iter().flat_map(Request::post_proofs::<Tree>) {
            replicas.push((sector.sector_id, PublicReplicaInfo::new(sector.comm_r.into())?));
        }
    }
    match request.proof_kind {
        Kind::PorepSealCommit => {
            let (sector, output) = request.phase1_output()?;
            let config = porep_config(request.registered_proof);
            verify_seal::<Tree>(
                &config,
                output.comm_r,
                output.comm_d,
                prover,
                sector,
                output.ticket,
                output.seed,
                proof,
            )
        }
        Kind::SnapDealsUpdate => {
            let [old, new, data] = request.commitments();
            verify_empty_sector_update_proof::<Tree>(&request.update_config(), proof, old, new, data)
        }
        Kind::WindowPostPartition => {
            let config = post_config(request.registered_proof);
            verify_window_post::<Tree>(&config, &request.randomness(), &BTreeMap::from_iter(replicas), prover, proof)
        }
        Kind::WinningPost => verify_winning_post::<Tree>(
            &post_config(request.registered_proof),
            &request.randomness(),
            &replicas,
            prover,
            proof,
        ),
    }
}

fn verdict(accepted: bool) -> ExitCode {
    println!("{}", if accepted { "accepted" } else { "refused" });
    ExitCode::from(u8::from(!accepted))
}

fn run<Tree: Shape>(command: &str, argument: &str, requests: &[Request]) -> Result<ExitCode> {
    match command {
        "verify" => return Ok(verdict(verify::<Tree>(&fs::read(argument)?, requests)?)),
        "vanilla" => return Ok(verdict(vanilla::is_valid::<Tree>(&requests[0])?)),
        _ => {}
    }
    let mut evaluator = Evaluator::new(command == "abc");
    evaluator.run::<Tree>(&requests[0], argument.parse()?)?;
    match command {
        "abc" => evaluator.print_vector_digests(),
        _ => evaluator.print_witness_digest(),
    }
    Ok(ExitCode::SUCCESS)
}

fn run_on_requests(command: &str, argument: &str, paths: &[&str]) -> Result<ExitCode> {
    let requests: Vec<Request> = paths.iter().map(|path| Request::read(path)).collect::<Result<_>>()?;
    match requests[0].sector_bytes() >> 30 {
        32 => run::<SectorShape32GiB>(command, argument, &requests),
        64 => run::<SectorShape64GiB>(command, argument, &requests),
        _ => run::<SectorShape2KiB>(command, argument, &requests),
    }
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["requests", folder] => sectors::write_requests(Path::new(folder)).map(|()| ExitCode::SUCCESS),
        ["keys"] => keys().map(|()| ExitCode::SUCCESS),
        ["verify", proof, ref requests @ ..] if !requests.is_empty() => run_on_requests("verify", proof, requests),
        ["vanilla", request] => run_on_requests("vanilla", "", &[request]),
        [command @ ("witness" | "abc"), request, partition] => run_on_requests(command, partition, &[request]),
        _ => bail!("the head of tests/filecoin/reference/main.rs lists the commands"),
    }
}
