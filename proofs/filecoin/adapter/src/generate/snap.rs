//! SnapDeals takes its challenges from comm_r_new, so every leaf must be right. A new leaf is old + data·ρ, and ρ
//! depends only on the index's top bits. With old and data leaves that repeat, the new tree has few distinct nodes.

use anyhow::Result;
use filecoin_proofs::{DefaultPieceDomain, DefaultTreeDomain};
use storage_proofs_update::constants::h_default;
use storage_proofs_update::{phi, rho, ChallengeProof, Challenges, PartitionProof, PublicParams};

use super::tree::{poseidon, Hash, Tree};
use super::{encode, Sector};
use crate::registry::{Registered, Shape};

const PERIOD: u64 = 64;

pub fn request<T: Shape>(proof: Registered, sector: Sector) -> Result<Vec<u8>> {
    let parameters = PublicParams::from_sector_size(proof.sector_bytes());
    let nodes = parameters.sector_nodes as u64;
    let old = |node| sector.draw("replica", [0, node % PERIOD]);
    let data = |node| sector.draw("data", [0, node % PERIOD]);
    let mut tree_old = Tree::repeating(Hash::Poseidon, nodes, PERIOD - 1, old);
    let mut tree_d = Tree::repeating(Hash::Sha256, nodes, PERIOD - 1, data);
    let comm_c = sector.draw("comm_c", [0, 0]);
    let (comm_r_old, comm_d_new) = (poseidon(&[comm_c, tree_old.root()]), tree_d.root());

    let phi = phi(&DefaultPieceDomain::from(comm_d_new), &DefaultTreeDomain::from(comm_r_old));
    let low_bits = parameters.challenge_bit_len - h_default(parameters.sector_nodes);
    let rhos: Vec<_> = (0..nodes >> low_bits).map(|top| rho(&phi, top as u32)).collect();
    let new = |node| old(node) + data(node) * rhos[node as usize >> low_bits];
    let mut tree_new = Tree::repeating(Hash::Poseidon, nodes, u64::MAX << low_bits | (PERIOD - 1), new);
    let comm_r_new = poseidon(&[comm_c, tree_new.root()]);

    let apex_span = parameters.challenge_bit_len - parameters.partition_bit_len - parameters.apex_leaf_bit_len;
    let mut vanilla_proofs = Vec::new();
    for k in 0..parameters.partition_count {
        let apex = (k * parameters.apex_leaf_count..).take(parameters.apex_leaf_count);
        let apex_leafs = apex.map(|i| tree_d.node(apex_span as u32, (i as u64) << apex_span).into()).collect();
        let answer = |node: u32| ChallengeProof {
            proof_r_old: tree_old.open(node.into()),
            proof_d_new: tree_d.open(node.into()),
            proof_r_new: tree_new.open(node.into()),
        };
        let challenge_proofs = Challenges::new(parameters.sector_nodes, comm_r_new.into(), k).map(answer).collect();
        vanilla_proofs.push(bincode::serialize(&PartitionProof::<T> {
            comm_c: comm_c.into(),
            apex_leafs,
            challenge_proofs,
        })?);
    }
    let [old, new, data] = [comm_r_old, comm_r_new, comm_d_new].map(|value| value.to_bytes_le());
    encode(proof, [&[], &old, &new, &data], &vanilla_proofs)
}
