//! Proves a 2 KiB PoRep request as Filecoin's own software does on a CPU, for a comparison of times.
//!
//!     bellperson_peer REQUEST PROOF

#[allow(dead_code)]
#[path = "reference/request.rs"]
mod request;

use anyhow::{bail, Result};
use filecoin_proofs::{seal_commit_phase2, SealCommitPhase1Output, SectorShape2KiB};

use request::{porep_config, Phase1Output, Request};

fn main() -> Result<()> {
    let [_, request, proof] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: bellperson_peer REQUEST PROOF");
    };
    let request = Request::read(request)?;
    let (sector, Phase1Output { vanilla_proofs, comm_r, comm_d, replica_id, seed, ticket }) =
        request.phase1_output()?;
    let vanilla_proofs = serde_json::from_str(vanilla_proofs["StackedDrg2KiBV1"].get())?;
    let output = SealCommitPhase1Output::<SectorShape2KiB> { vanilla_proofs, comm_r, comm_d, replica_id, seed, ticket };
    let config = porep_config(request.registered_proof);
    Ok(std::fs::write(proof, seal_commit_phase2(&config, output, request.prover_id(), sector)?.proof)?)
}
