//! The proof of replication. Its interactive, synthetic and non-interactive variants differ only in how they choose
//! challenges, and share a circuit.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::{anyhow, bail, ensure, Context, Result};
use base64::prelude::{Engine, BASE64_STANDARD};
use bellpepper_core::Circuit;
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{DefaultPieceDomain, DefaultPieceHasher, DefaultTreeDomain, TreeRHasher, VanillaSealProof};
use serde::Deserialize;
use serde_json::value::RawValue;
use storage_proofs_core::{compound_proof::CompoundProof, proof::ProofScheme};
use storage_proofs_porep::stacked::{generate_replica_id, PublicInputs, StackedCompound, StackedDrg, Tau};

use crate::matrices::Recorder;
use crate::messages::{commitment, decode, Invalid, Partition, Request};
use crate::registry::{Registered, Shape};
use crate::witness::{Packer, Values};

type Compound<Tree> = StackedCompound<Tree, DefaultPieceHasher>;
type Challenges<Tree> = Vec<VanillaSealProof<Tree>>;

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
    /// One entry, named after the size of sector.
    #[serde(borrow)]
    vanilla_proofs: BTreeMap<String, &'a RawValue>,
    comm_r: [u8; 32],
    comm_d: [u8; 32],
    replica_id: [u8; 32],
    seed: [u8; 32],
    ticket: [u8; 32],
}

fn public_inputs(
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
    let replica_id =
        generate_replica_id::<TreeRHasher, _>(&request.prover_id(), sector, &output.ticket, output.comm_d, &porep_id);
    if AsRef::<[u8]>::as_ref(&replica_id) != output.replica_id {
        bail!(Invalid(format!(
            "the vanilla proof, a {:.60}, is not for sector {sector} of miner {} under registered proof {}",
            output.registered_proof, request.miner_id, proof.number
        )));
    }
    Ok([output.replica_id, output.comm_d, output.comm_r, output.seed])
}

pub fn split<Tree: Shape>(proof: Registered, request: &Request) -> Result<Vec<Partition>> {
    let [envelope] = request.vanilla_proofs[..] else {
        bail!("a PoRep takes one vanilla proof, not {}", request.vanilla_proofs.len());
    };
    let envelope: Envelope =
        serde_json::from_slice(envelope).context("the vanilla proof is not JSON with SectorNum and Phase1Out")?;
    let text = BASE64_STANDARD.decode(envelope.phase1_out.as_bytes()).context("Phase1Out is not base64")?;
    let output: Phase1Output =
        serde_json::from_slice(&text).context("Phase1Out is not the output of commit phase 1")?;
    let statement = checked_statement(proof, request, envelope.sector_num, &output)?;
    let listed = output.vanilla_proofs.values().next().ok_or_else(|| anyhow!("Phase1Out has no vanilla proofs"))?;
    let partitions: Vec<Challenges<Tree>> =
        serde_json::from_str(listed.get()).context("Phase1Out's vanilla proofs cannot be decoded")?;

    let config = proof.porep_config()?;
    let expected = usize::from(config.partitions);
    ensure!(partitions.len() == expected, "Phase1Out has {} partitions, not {expected}", partitions.len());
    ensure!(partitions.iter().all(|challenges| !challenges.is_empty()), "a partition of Phase1Out is empty");
    let parameters = public_params::<Tree>(&config)?;
    let inputs = public_inputs(statement)?;
    if !StackedDrg::<Tree, DefaultPieceHasher>::verify_all_partitions(&parameters, &inputs, &partitions)? {
        bail!(Invalid(format!("the vanilla proof of sector {} is invalid", envelope.sector_num)));
    }
    let partition = |(k, challenges)| {
        let signals = Compound::<Tree>::generate_public_inputs(&inputs, &parameters, Some(k))?;
        Partition::new(&signals, &bincode::serialize(&(statement, challenges))?)
    };
    partitions.iter().enumerate().map(partition).collect()
}

pub fn witness<Tree: Shape>(proof: Registered, secrets: &[u8], packer: &mut Packer) -> Result<()> {
    let (statement, challenges): (Statement, Challenges<Tree>) = decode(secrets, "the partition")?;
    let parameters = public_params::<Tree>(&proof.porep_config()?)?;
    let circuit = Compound::<Tree>::circuit(&public_inputs(statement)?, (), &challenges, &parameters, None)?;
    Ok(circuit.synthesize(&mut Values::new(packer))?)
}

pub fn record<Tree: Shape>(proof: Registered, recorder: &mut Recorder) -> Result<()> {
    Ok(Compound::<Tree>::blank_circuit(&public_params::<Tree>(&proof.porep_config()?)?).synthesize(recorder)?)
}

pub fn key_name<Tree: Shape>(proof: Registered) -> Result<String> {
    proof.porep_config()?.get_cache_identifier::<Tree>()
}
