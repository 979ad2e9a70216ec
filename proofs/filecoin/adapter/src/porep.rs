//! The proof of replication. Its interactive, synthetic and non-interactive variants differ only in how they choose
//! challenges, and share a circuit.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{anyhow, bail, ensure, Context, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{DefaultPieceDomain, DefaultPieceHasher, DefaultTreeDomain, TreeRHasher, VanillaSealProof};
use memmap2::Mmap;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_porep::stacked::{generate_replica_id, Challenges, PublicInputs, StackedCompound, Tau};

use crate::matrices::Recorder;
use crate::messages::{commitment, prover_id, Invalid, Partition, Request};
use crate::registry::{Registered, Shape};

/// How much base64 is decoded before its pages are given back. It is a multiple of four.
const PIECE_BYTES: usize = 32 << 20;

type Compound<Tree> = StackedCompound<Tree, DefaultPieceHasher>;

/// The replica's id, comm_d, comm_r and the seed.
type Statement = [[u8; 32]; 4];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Envelope<'a> {
    sector_num: u64,
    #[serde(borrow)]
    phase1_out: Cow<'a, str>,
}

#[derive(Deserialize)]
struct Phase1Output<'a> {
    registered_proof: String,
    /// One entry, named after the size of sector, with a list of partitions.
    #[serde(borrow)]
    vanilla_proofs: BTreeMap<String, Vec<&'a RawValue>>,
    comm_r: [u8; 32],
    comm_d: [u8; 32],
    replica_id: [u8; 32],
    seed: [u8; 32],
    ticket: [u8; 32],
}

pub fn public_inputs(
    [replica_id, comm_d, comm_r, seed]: Statement,
) -> Result<PublicInputs<DefaultTreeDomain, DefaultPieceDomain>> {
    let tau = Tau { comm_d: commitment(&comm_d, "comm_d")?, comm_r: commitment(&comm_r, "comm_r")? };
    Ok(PublicInputs { replica_id: commitment(&replica_id, "replica_id")?, tau: Some(tau), seed: Some(seed), k: None })
}

/// The chain derives the replica's id itself, so a proof for any other is of no use.
fn checked_statement(proof: Registered, request: &Request, sector: u64, output: &Phase1Output) -> Result<Statement> {
    for (name, value) in [("comm_r", output.comm_r), ("comm_d", output.comm_d), ("seed", output.seed)] {
        ensure!(value != [0; 32], "Phase1Out's {name} is all zeros");
    }
    let porep_id = proof.porep_config()?.porep_id;
    let prover = prover_id(request.miner_id);
    let replica_id = generate_replica_id::<TreeRHasher, _>(&prover, sector, &output.ticket, output.comm_d, &porep_id);
    if AsRef::<[u8]>::as_ref(&replica_id) != output.replica_id {
        bail!(Invalid(format!(
            "the vanilla proof, a {:.60}, is not for sector {sector} of miner {} under registered proof {}",
            output.registered_proof, request.miner_id, proof.number
        )));
    }
    Ok([output.replica_id, output.comm_d, output.comm_r, output.seed])
}

/// Takes the file's pages out of this process's memory. They can still be read, from the system's cache.
fn forget(file: &Mmap) {
    // SAFETY: the mapping is of a file, and is never written, so its content stays the same.
    unsafe { libc::madvise(file.as_ptr().cast_mut().cast(), file.len(), libc::MADV_DONTNEED) };
}

/// A non-interactive request has 640 MB of base64, which is never in memory together with what it decodes to.
fn decode_base64(text: &str, file: &Mmap) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len() / 4 * 3 + 3);
    for piece in text.as_bytes().chunks(PIECE_BYTES) {
        forget(file);
        BASE64_STANDARD.decode_vec(piece, &mut bytes).context("Phase1Out is not base64")?;
    }
    Ok(bytes)
}

pub fn split<Tree: Shape>(proof: Registered, request: &Request, file: &Mmap) -> Result<Vec<Partition>> {
    let [envelope] = request.vanilla_proofs[..] else {
        bail!("a PoRep takes one vanilla proof, not {}", request.vanilla_proofs.len());
    };
    let envelope: Envelope =
        serde_json::from_slice(envelope).context("the vanilla proof is not JSON with SectorNum and Phase1Out")?;
    let text = decode_base64(&envelope.phase1_out, file)?;
    let output: Phase1Output =
        serde_json::from_slice(&text).context("Phase1Out is not the output of commit phase 1")?;
    let statement = checked_statement(proof, request, envelope.sector_num, &output)?;
    let partitions = output.vanilla_proofs.values().next().ok_or_else(|| anyhow!("Phase1Out has no vanilla proofs"))?;

    let config = proof.porep_config()?;
    let expected = usize::from(config.partitions);
    ensure!(partitions.len() == expected, "Phase1Out has {} partitions, not {expected}", partitions.len());
    let parameters = public_params::<Tree>(&config)?;
    let inputs = public_inputs(statement)?;
    let partition = |(k, json): (usize, &&RawValue)| {
        let challenges: Vec<VanillaSealProof<Tree>> =
            serde_json::from_str(json.get()).with_context(|| format!("Phase1Out's partition {k} cannot be decoded"))?;
        let signals = Compound::<Tree>::generate_public_inputs(&inputs, &parameters, Some(k))?;
        let subject = format!("the vanilla proof of sector {}", envelope.sector_num);
        Partition::new(subject, &signals, &(statement, challenges))
    };
    partitions.par_iter().enumerate().map(partition).collect()
}

/// After its commitments, the circuit is a row of copies of one challenge's.
pub fn record<Tree: Shape>(proof: Registered, recorder: &mut Recorder) -> Result<()> {
    let mut parameters = public_params::<Tree>(&proof.porep_config()?)?;
    let copies = parameters.challenges.num_challenges_per_partition();
    let [head, with_one] = [0, 1].map(|challenges| {
        parameters.challenges = Challenges::new_interactive(challenges);
        Compound::<Tree>::blank_circuit(&parameters)
    });
    Ok(recorder.record_copies(Recorder::measure(head)?, with_one, copies)?)
}

pub fn key_name<Tree: Shape>(proof: Registered) -> Result<String> {
    proof.porep_config()?.get_cache_identifier::<Tree>()
}
