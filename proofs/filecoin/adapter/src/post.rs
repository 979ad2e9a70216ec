//! WindowPoSt and WinningPoSt. Their circuit is a row of copies of one sector's, which share only the constant one. A
//! WinningPoSt's 66 challenges of one sector count as 66 sectors of one challenge each.

use anyhow::{bail, ensure, Result};
use bellpepper_core::Circuit;
use filecoin_proofs::parameters::{window_post_public_params, winning_post_public_params};
use filecoin_proofs::{DefaultTreeDomain, FallbackPoStSectorProof, MerkleTreeTrait};
use rayon::prelude::*;
use storage_proofs_core::{api_version::ApiVersion, compound_proof::CompoundProof, proof::ProofScheme};
use storage_proofs_post::fallback::{
    FallbackPoSt, FallbackPoStCompound as Compound, Proof, PublicInputs, PublicParams, PublicSector, Sector,
    SectorProof,
};

use crate::matrices::Recorder;
use crate::messages::{commitment, decode, Invalid, Partition, Request};
use crate::registry::{Kind, Registered, Shape};
use crate::witness::{Collected, Packer, Values};

/// No deadline on the chain has more partitions than this.
const MAX_PARTITIONS: usize = 3000;

/// Sectors whose witnesses are made side by side. One of 32 GiB takes 2 MiB until it is packed.
const SECTORS_AT_ONCE: usize = 64;

type Secrets<Tree> = (Vec<PublicSector<DefaultTreeDomain>>, Vec<SectorProof<<Tree as MerkleTreeTrait>::Proof>>);

fn parameters<Tree: Shape>(proof: Registered) -> Result<PublicParams> {
    match proof.kind {
        Kind::WinningPoSt => winning_post_public_params::<Tree>(&proof.post_config()),
        _ => window_post_public_params::<Tree>(&proof.post_config()),
    }
}

/// The request's sectors as the circuit counts them.
fn read_sectors<Tree: Shape>(proof: Registered, request: &Request, parameters: &PublicParams) -> Result<Secrets<Tree>> {
    let config = proof.post_config();
    let given = request.vanilla_proofs.len();
    ensure!(given > 0, "the request has no vanilla proofs");
    ensure!(
        given <= config.sector_count,
        "the request has {given} vanilla proofs, and a partition holds {}",
        config.sector_count
    );
    let (mut sectors, mut proofs) = (Vec::new(), Vec::new());
    for (i, bytes) in request.vanilla_proofs.iter().enumerate() {
        let vanilla: FallbackPoStSectorProof<Tree> = decode(bytes, &format!("vanilla proof {i}"))?;
        let [sector] = &vanilla.vanilla_proof.sectors[..] else {
            bail!("vanilla proof {i} covers {} sectors, not one", vanilla.vanilla_proof.sectors.len());
        };
        let challenges = sector.inclusion_proofs.len();
        ensure!(
            challenges == config.challenge_count,
            "vanilla proof {i} answers {challenges} challenges, not {}",
            config.challenge_count
        );
        // The circuit takes this field, and the crate's verifier does not look at it.
        if sector.comm_r_last != sector.comm_r_last() {
            bail!(Invalid(format!("the vanilla proof of sector {} is invalid", u64::from(vanilla.sector_id))));
        }
        for paths in sector.inclusion_proofs.chunks(parameters.challenge_count) {
            sectors.push(PublicSector { id: vanilla.sector_id, comm_r: vanilla.comm_r });
            proofs.push(SectorProof {
                inclusion_proofs: paths.to_vec(),
                comm_c: sector.comm_c,
                comm_r_last: sector.comm_r_last,
            });
        }
    }
    Ok((sectors, proofs))
}

pub fn split<Tree: Shape>(proof: Registered, request: &Request) -> Result<Vec<Partition>> {
    let parameters = parameters::<Tree>(proof)?;
    let (sectors, proofs) = read_sectors::<Tree>(proof, request, &parameters)?;
    let secrets = bincode::serialize(&(&sectors, &proofs))?;

    // Only the first WindowPoSt draws its challenges by the partition's index.
    let by_index = proof.kind == Kind::WindowPoSt && parameters.api_version == ApiVersion::V1_0_0;
    let k = if by_index { request.partition_index as usize } else { 0 };
    ensure!(k < MAX_PARTITIONS, "partition_index is {k}, and a deadline has at most {MAX_PARTITIONS} partitions");
    let mut inputs = PublicInputs {
        randomness: commitment(request.randomness, "randomness")?,
        prover_id: commitment(&request.prover_id(), "the prover's id")?,
        sectors,
        k: Some(k),
    };

    // The verifier wants a full partition of proofs, and checks as many as there are sectors.
    let mut padded = Proof { sectors: proofs };
    padded.sectors.resize(parameters.sector_count, padded.sectors[0].clone());
    let holds_for = |count: usize| {
        let first = PublicInputs { sectors: inputs.sectors[..count].to_vec(), ..inputs };
        FallbackPoSt::<Tree>::verify(&parameters, &first, &padded).unwrap_or(false)
    };
    if !holds_for(inputs.sectors.len()) {
        let counts: Vec<usize> = (1..inputs.sectors.len()).collect();
        let sector = u64::from(inputs.sectors[counts.partition_point(|&count| holds_for(count))].id);
        bail!(Invalid(format!("the vanilla proof of sector {sector} is invalid for this randomness")));
    }

    // The crate takes the whole deadline's sectors, and reads only partition k's.
    let earlier = vec![inputs.sectors[0].clone(); k * parameters.sector_count];
    inputs.sectors.splice(0..0, earlier);
    let signals = Compound::<Tree>::generate_public_inputs(&inputs, &parameters, Some(k))?;
    Ok(vec![Partition::new(&signals, &secrets)?])
}

pub fn witness<Tree: Shape>(proof: Registered, secrets: &[u8], packer: &mut Packer) -> Result<()> {
    let (sectors, proofs): Secrets<Tree> = decode(secrets, "the partition")?;
    ensure!(!sectors.is_empty() && sectors.len() == proofs.len(), "the partition's sectors and proofs do not match");
    let collect = |i: usize| -> Result<Collected> {
        let mut collected = Collected::default();
        (&Sector::<Tree>::circuit(&sectors[i], &proofs[i])?).synthesize(&mut Values::new(&mut collected))?;
        Ok(collected)
    };
    let mut last = Collected::default();
    for first in (0..sectors.len()).step_by(SECTORS_AT_ONCE) {
        let round = first..sectors.len().min(first + SECTORS_AT_ONCE);
        for collected in round.into_par_iter().map(collect).collect::<Vec<_>>() {
            last = collected?;
            last.replay(packer);
        }
    }
    // A short partition repeats its last sector.
    for _ in sectors.len()..parameters::<Tree>(proof)?.sector_count {
        last.replay(packer);
    }
    Ok(())
}

pub fn record<Tree: Shape>(proof: Registered, recorder: &mut Recorder) -> Result<()> {
    let parameters = parameters::<Tree>(proof)?;
    Ok(recorder.record_copies(&Sector::<Tree>::blank_circuit(&parameters), parameters.sector_count)?)
}

pub fn key_name<Tree: Shape>(proof: Registered) -> Result<String> {
    proof.post_config().get_cache_identifier::<Tree>()
}
