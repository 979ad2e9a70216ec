//! SnapDeals: the proof that an empty sector was updated with data.

use anyhow::{ensure, Result};
use bellpepper_core::Circuit;
use memmap2::Mmap;
use storage_proofs_core::{compound_proof::CompoundProof, parameter_cache::CacheableParameters};
use storage_proofs_update::constants::h_default;
use storage_proofs_update::{EmptySectorUpdateCompound as Compound, PartitionProof, PublicInputs, PublicParams};

use crate::matrices::Recorder;
use crate::messages::{commitment, decode, Partition, Request};
use crate::registry::{Registered, Shape};

/// The partition's index, then comm_r_old, comm_r_new and comm_d_new.
type Statement<'a> = (usize, [&'a [u8]; 3]);

fn parameters(proof: Registered) -> PublicParams {
    PublicParams::from_sector_size(proof.sector_bytes())
}

fn public_inputs(
    parameters: &PublicParams,
    (k, [comm_r_old, comm_r_new, comm_d_new]): Statement,
) -> Result<PublicInputs> {
    Ok(PublicInputs {
        k,
        comm_r_old: commitment(comm_r_old, "comm_r_old")?,
        comm_r_new: commitment(comm_r_new, "comm_r_new")?,
        comm_d_new: commitment(comm_d_new, "comm_d_new")?,
        h: h_default(parameters.sector_nodes),
    })
}

pub fn split<Tree: Shape>(proof: Registered, request: &Request, _: &Mmap) -> Result<Vec<Partition>> {
    let parameters = parameters(proof);
    let (given, expected) = (request.vanilla_proofs.len(), parameters.partition_count);
    ensure!(given == expected, "the update has {given} vanilla proofs, and a sector of this size takes {expected}");
    let partition = |(k, bytes): (usize, &&[u8])| {
        let statement = (k, [request.comm_r_old, request.comm_r_new, request.comm_d_new]);
        let inputs = public_inputs(&parameters, statement)?;
        let subject = format!("vanilla proof {k}");
        decode::<PartitionProof<Tree>>(bytes, &subject)?;
        let signals = Compound::<Tree>::generate_public_inputs(&inputs, &parameters, Some(k))?;
        Partition::new(subject, &signals, &(statement, bytes))
    };
    request.vanilla_proofs.iter().enumerate().map(partition).collect()
}

pub fn record<Tree: Shape>(proof: Registered, recorder: &mut Recorder) -> Result<()> {
    Ok(Compound::<Tree>::blank_circuit(&parameters(proof)).synthesize(recorder)?)
}

pub fn key_name<Tree: Shape>(proof: Registered) -> Result<String> {
    Ok(Compound::<Tree>::cache_identifier(&parameters(proof)))
}
