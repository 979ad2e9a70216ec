//! WindowPoSt and WinningPoSt. Their circuit is a row of copies of one sector's, which share only the constant one. A
//! WinningPoSt's 66 challenges of one sector count as 66 sectors of one challenge each.

use anyhow::{bail, ensure, Result};
use filecoin_proofs::parameters::{window_post_public_params, winning_post_public_params};
use filecoin_proofs::{DefaultTreeDomain, FallbackPoStSectorProof, MerkleTreeTrait};
use memmap2::Mmap;
use storage_proofs_core::{api_version::ApiVersion, compound_proof::CompoundProof};
use storage_proofs_post::fallback::{
    FallbackPoStCompound as Compound, PublicInputs, PublicParams, PublicSector, Sector, SectorProof,
};

use crate::matrices::{Counts, Recorder};
use crate::messages::{commitment, decode, prover_id, Partition, Request};
use crate::registry::{Kind, Registered, Shape};

/// No deadline on the chain has more partitions than this.
const MAX_PARTITIONS: usize = 3000;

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

pub fn split<Tree: Shape>(proof: Registered, request: &Request, _: &Mmap) -> Result<Vec<Partition>> {
    let parameters = parameters::<Tree>(proof)?;
    let (sectors, proofs) = read_sectors::<Tree>(proof, request, &parameters)?;

    // Only the first WindowPoSt draws its challenges by the partition's index.
    let by_index = proof.kind == Kind::WindowPoSt && parameters.api_version == ApiVersion::V1_0_0;
    let k = if by_index { request.partition_index as usize } else { 0 };
    ensure!(k < MAX_PARTITIONS, "partition_index is {k}, and a deadline has at most {MAX_PARTITIONS} partitions");

    // The crate takes the whole deadline's sectors, and reads only partition k's.
    let mut deadline = vec![sectors[0].clone(); k * parameters.sector_count];
    deadline.extend_from_slice(&sectors);
    let inputs = PublicInputs {
        randomness: commitment(request.randomness, "randomness")?,
        prover_id: commitment(&prover_id(request.miner_id), "the prover's id")?,
        sectors: deadline,
        k: Some(k),
    };
    let signals = Compound::<Tree>::generate_public_inputs(&inputs, &parameters, Some(k))?;
    Ok(vec![Partition::new("the vanilla proof".into(), &signals, &(sectors, proofs))?])
}

pub fn record<Tree: Shape>(proof: Registered, recorder: &mut Recorder) -> Result<()> {
    let parameters = parameters::<Tree>(proof)?;
    Ok(recorder.record_copies(Counts::START, &Sector::<Tree>::blank_circuit(&parameters), parameters.sector_count)?)
}

pub fn key_name<Tree: Shape>(proof: Registered) -> Result<String> {
    proof.post_config().get_cache_identifier::<Tree>()
}
