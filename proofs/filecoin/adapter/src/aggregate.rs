//! SnarkPack over one sector's partitions, which is the proof that non-interactive PoRep gives the chain.

use std::fs::File;

use anyhow::{anyhow, ensure, Context, Result};
use bellperson::groth16::aggregate::{aggregate_proofs, verify_aggregate_proof, AggregateVersion, GenericSRS};
use bellperson::groth16::{prepare_verifying_key, Proof, VerifyingKey};
use blstrs::{Bls12, Scalar as Fr};
use memmap2::Mmap;
use rand::rngs::OsRng;
use sha2::{Digest, Sha256};

use crate::messages::{decode, field_element, Signal};

/// A partition's public inputs start with the replica's id, comm_d and comm_r.
const COMM_R: usize = 2;

pub fn aggregate(vk_path: &str, srs_path: &str, input: &[u8]) -> Result<Vec<u8>> {
    let mut partitions: Vec<(Vec<Signal>, &[u8])> = decode(input, "the list of proofs")?;
    let last = partitions.last().ok_or_else(|| anyhow!("there are no proofs to aggregate"))?.clone();
    let transcript = Sha256::digest(last.0.get(COMM_R).ok_or_else(|| anyhow!("the proofs are not of a PoRep"))?);
    let count = partitions.len().next_power_of_two().max(2);
    partitions.resize(count, last);
    let (mut inputs, mut proofs) = (Vec::new(), Vec::new());
    for (signals, proof) in partitions {
        inputs.push(signals.iter().map(|bytes| field_element(bytes, "a public input")).collect::<Result<Vec<Fr>>>()?);
        proofs.push(Proof::<Bls12>::read(proof).map_err(|error| anyhow!("a proof cannot be decoded: {error}"))?);
    }

    // SAFETY: the caller has just checked the file's digest, and nothing rewrites published parameters.
    let srs = File::open(srs_path)
        .and_then(|file| unsafe { Mmap::map(&file) })
        .and_then(|mapped| GenericSRS::<Bls12>::read_mmap(&mapped, 2 * count))
        .with_context(|| format!("cannot read {srs_path}"))?;
    let (prover_srs, verifier_srs) = srs.specialize(count);
    let aggregate = aggregate_proofs(&prover_srs, &transcript, &proofs, AggregateVersion::V2)?;

    let key =
        File::open(vk_path).and_then(VerifyingKey::<Bls12>::read).with_context(|| format!("cannot read {vk_path}"))?;
    let key = prepare_verifying_key(&key);
    let holds =
        verify_aggregate_proof(&verifier_srs, &key, OsRng, &inputs, &aggregate, &transcript, AggregateVersion::V2)?;
    ensure!(holds, "the aggregate of the partitions' proofs does not verify");
    let mut bytes = Vec::new();
    aggregate.write(&mut bytes)?;
    Ok(bytes)
}
