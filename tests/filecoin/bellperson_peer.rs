//! Proves a 2 KiB PoRep request as Filecoin's own software does on a CPU, for a comparison of times.
//!
//!     bellperson_peer REQUEST PROOF

#[allow(dead_code)]
#[path = "reference/request.rs"]
mod request;

use anyhow::{bail, Result};

use request::{porep_config, Request, PROVER_ID};

fn main() -> Result<()> {
    let [_, request, proof] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: bellperson_peer REQUEST PROOF");
    };
    let request = Request::read(request)?;
    let (sector, output) = request.phase1_output()?;
    let config = porep_config(request.registered_proof);
    Ok(std::fs::write(proof, filecoin_proofs::seal_commit_phase2(&config, output, PROVER_ID, sector)?.proof)?)
}
