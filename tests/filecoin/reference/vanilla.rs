//! A request's vanilla proofs with their parameters and public inputs, and the crates' verdict on them.

use anyhow::Result;
use filecoin_proofs::parameters::{public_params, window_post_public_params, winning_post_public_params};
use filecoin_proofs::{
    single_partition_vanilla_proofs, DefaultPieceDomain, DefaultPieceHasher, DefaultTreeDomain, SectorUpdateConfig,
    VanillaSealProof,
};
use storage_proofs_core::proof::ProofScheme;
use storage_proofs_porep::stacked;
use storage_proofs_post::fallback;
use storage_proofs_update as update;

use crate::request::{bytes, porep_config, post_config, Kind, Request, Shape};

type Porep<Tree> = (
    stacked::PublicParams<Tree>,
    stacked::PublicInputs<DefaultTreeDomain, DefaultPieceDomain>,
    Vec<Vec<VanillaSealProof<Tree>>>,
);
type Snap<Tree> = (update::PublicParams, update::PublicInputs, update::PartitionProof<Tree>);
type Post<Path> = (fallback::PublicParams, fallback::PublicInputs<DefaultTreeDomain>, fallback::Proof<Path>);

pub fn porep<Tree: Shape>(request: &Request) -> Result<Porep<Tree>> {
    let (_, output) = request.phase1_output()?;
    let tau = Some(stacked::Tau { comm_d: output.comm_d.into(), comm_r: output.comm_r.into() });
    let inputs = stacked::PublicInputs { replica_id: output.replica_id, tau, seed: Some(output.seed), k: None };
    let proofs = output.vanilla_proofs.values().next().map_or("", |json| json.get());
    Ok((public_params(&porep_config(request.registered_proof))?, inputs, serde_json::from_str(proofs)?))
}

pub fn snap<Tree: Shape>(request: &Request, k: usize) -> Result<Snap<Tree>> {
    let [old, new, data] = request.commitments();
    let h = SectorUpdateConfig::from_porep_config(&request.update_config()).h;
    let inputs = update::PublicInputs { k, comm_r_old: old.into(), comm_r_new: new.into(), comm_d_new: data.into(), h };
    let proof = bincode::deserialize(&bytes(&request.vanilla_proofs[k]))?;
    Ok((update::PublicParams::from_sector_size(request.sector_bytes()), inputs, proof))
}

pub fn post<Tree: Shape>(request: &Request) -> Result<Post<Tree::Proof>> {
    let config = post_config(request.registered_proof);
    let (parameters, repeats) = match request.proof_kind {
        Kind::WinningPost => (winning_post_public_params::<Tree>(&config)?, config.challenge_count),
        _ => (window_post_public_params::<Tree>(&config)?, 1),
    };
    let proofs = request.post_proofs::<Tree>();
    let sectors = proofs.iter().map(|proof| fallback::PublicSector { id: proof.sector_id, comm_r: proof.comm_r });
    let inputs = fallback::PublicInputs {
        randomness: request.randomness().into(),
        prover_id: request.prover_id().into(),
        sectors: sectors.cycle().take(proofs.len() * repeats).collect(),
        k: Some(request.partition_index as usize),
    };
    let proof = single_partition_vanilla_proofs(&config, &parameters, &inputs, &proofs)?;
    Ok((parameters, inputs, proof))
}

pub fn is_valid<Tree: Shape>(request: &Request) -> Result<bool> {
    match request.proof_kind {
        Kind::PorepSealCommit => {
            let (parameters, inputs, proofs) = porep::<Tree>(request)?;
            stacked::StackedDrg::<Tree, DefaultPieceHasher>::verify_all_partitions(&parameters, &inputs, &proofs)
        }
        Kind::SnapDealsUpdate => (0..request.vanilla_proofs.len()).try_fold(true, |all, k| {
            let (parameters, inputs, proof) = snap::<Tree>(request, k)?;
            Ok(all && update::EmptySectorUpdate::<Tree>::verify(&parameters, &inputs, &proof)?)
        }),
        Kind::WindowPostPartition | Kind::WinningPost => {
            let (parameters, inputs, proof) = post::<Tree>(request)?;
            fallback::FallbackPoSt::<Tree>::verify(&parameters, &inputs, &proof)
        }
    }
}
