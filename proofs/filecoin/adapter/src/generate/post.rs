//! A PoSt's challenges depend only on the randomness and the sector's number, so each sector is a sparse tree.

use anyhow::Result;
use filecoin_proofs::{generate_fallback_sector_challenges, DefaultTreeDomain, MerkleTreeTrait, TreeRHasher};
use rayon::prelude::*;
use storage_proofs_core::{merkle::MerkleProof, sector::SectorId};

use super::tree::{poseidon, Tree};
use super::{encode, Sector, MINER};
use crate::messages::prover_id;
use crate::registry::{Registered, Shape};

type Path<T> = MerkleProof<
    TreeRHasher,
    <T as MerkleTreeTrait>::Arity,
    <T as MerkleTreeTrait>::SubTreeArity,
    <T as MerkleTreeTrait>::TopTreeArity,
>;

/// A full partition, whose sectors are numbered from `first`'s on.
pub fn request<T: Shape>(proof: Registered, first: Sector) -> Result<Vec<u8>> {
    let config = proof.post_config();
    let randomness = first.draw("randomness", [0, 0]).to_bytes_le();
    let ids: Vec<SectorId> = (first.number..).take(config.sector_count).map(SectorId::from).collect();
    let challenges = generate_fallback_sector_challenges::<T>(&config, &randomness, &ids, prover_id(MINER))?;

    let vanilla_proof = |id: &SectorId| {
        let sector = Sector { number: (*id).into(), ..first };
        let leaves = challenges[id].iter().map(|&node| (node, sector.draw("replica", [0, node]))).collect();
        let mut tree = Tree::sparse(proof.sector_bytes() / 32, leaves, sector, "tree R");
        let paths: Vec<Path<T>> = challenges[id].iter().map(|&node| tree.open(node)).collect();
        let (comm_c, comm_r_last) = (sector.draw("comm_c", [0, 0]), tree.root());
        let [comm_r, comm_c, comm_r_last] =
            [poseidon(&[comm_c, comm_r_last]), comm_c, comm_r_last].map(DefaultTreeDomain::from);
        // The fields of a `FallbackPoStSectorProof`, whose paths' type cannot be built for every shape.
        bincode::serialize(&(id, comm_r, vec![(paths, comm_c, comm_r_last)]))
    };
    let vanilla_proofs = ids.par_iter().map(vanilla_proof).collect::<Result<Vec<_>, _>>()?;
    encode(proof, [&randomness, &[], &[], &[]], &vanilla_proofs)
}
