//! Filecoin's own crates on sectors of 2 KiB, as the tests' reference. It shares no code with the adapter.
//!
//! | command | does |
//! |---|---|
//! | `requests FOLDER` | seals sectors, and writes a request of each kind as `proofmill submit` reads them |
//! | `keys` | makes the two PoSt keys and the SRS with bellperson, in `FIL_PROOFS_PARAMETER_CACHE` |
//! | `verify PROOF REQUEST...` | exits with 0 if `filecoin-proofs` accepts the proof; a WindowPoSt takes all its partitions |
//! | `abc REQUEST` | prints the SHA-256 of a, of b and of c, for the request's last partition |

mod evaluate;
mod request;
mod sectors;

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
};
use rand::{rngs::StdRng, SeedableRng};
use storage_proofs_core::{compound_proof::CompoundProof, parameter_cache::parameter_cache_srs_key_path};
use storage_proofs_post::fallback::FallbackPoStCompound;

use request::{porep_config, post_config, Kind, Request, Tree, PROVER_ID};

fn keys() -> Result<()> {
    let mut random = StdRng::seed_from_u64(1);
    let winning = winning_post_public_params::<Tree>(&post_config(0))?;
    for parameters in [winning, window_post_public_params::<Tree>(&post_config(10))?] {
        FallbackPoStCompound::<Tree>::verifying_key(Some(&mut random), &parameters)?;
    }
    Ok(setup_fake_srs::<Bls12, _>(&mut random, 16).write(&mut File::create(parameter_cache_srs_key_path("", 0))?)?)
}

fn verify(proof: &[u8], requests: &[Request]) -> Result<bool> {
    let request = &requests[0];
    let mut replicas = Vec::new();
    if matches!(request.proof_kind, Kind::WindowPostPartition | Kind::WinningPost) {
        for sector in requests.iter().flat_map(Request::post_proofs) {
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
                PROVER_ID,
                sector,
                output.ticket,
                output.seed,
                proof,
            )
        }
        Kind::SnapDealsUpdate => {
            let [old, new, data] = request.commitments();
            verify_empty_sector_update_proof::<Tree>(&porep_config(5), proof, old, new, data)
        }
        Kind::WindowPostPartition => {
            let config = post_config(request.registered_proof);
            verify_window_post::<Tree>(&config, &request.randomness(), &BTreeMap::from_iter(replicas), PROVER_ID, proof)
        }
        Kind::WinningPost => {
            verify_winning_post::<Tree>(&post_config(0), &request.randomness(), &replicas, PROVER_ID, proof)
        }
    }
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["requests", folder] => sectors::write_requests(Path::new(folder))?,
        ["keys"] => keys()?,
        ["abc", request] => evaluate::print_digests(&Request::read(request)?)?,
        ["verify", proof, ref requests @ ..] if !requests.is_empty() => {
            let requests: Vec<Request> = requests.iter().map(|path| Request::read(path)).collect::<Result<_>>()?;
            let accepted = verify(&fs::read(proof)?, &requests)?;
            println!("{}", if accepted { "accepted" } else { "refused" });
            return Ok(ExitCode::from(u8::from(!accepted)));
        }
        _ => bail!("usage: requests FOLDER | keys | verify PROOF REQUEST... | abc REQUEST"),
    }
    Ok(ExitCode::SUCCESS)
}
