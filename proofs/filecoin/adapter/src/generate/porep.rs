//! An interactive challenge depends on the replica's id and the seed, and not on comm_r. So the challenges are known
//! before the trees, and only the challenged nodes need real labels: their parents' are random. The synthetic and
//! non-interactive variants take their challenges from comm_r, and cannot be made this way.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use base64::prelude::{Engine, BASE64_STANDARD};
use blstrs::Scalar as Fr;
use ff::Field;
use filecoin_proofs::parameters::public_params;
use filecoin_proofs::{DefaultTreeDomain, TreeRHasher, VanillaSealProof};
use serde::Serialize;
use sha2::{Digest, Sha256};
use storage_proofs_core::drgraph::{Graph, BASE_DEGREE};
use storage_proofs_porep::stacked::{
    generate_replica_id, Column, ColumnProof, EncodingProof, LabelingProof, ReplicaColumnProof, StackedBucketGraph,
    EXP_DEGREE, TOTAL_PARENTS,
};

use super::tree::{poseidon, Hash, Tree};
use super::{encode, truncated, Sector, MINER};
use crate::messages::prover_id;
use crate::porep::public_inputs;
use crate::registry::{Registered, Shape};

/// A sector's data repeats after this many nodes, so that any path in tree D can be opened.
const DATA_PERIOD: u64 = 4096;

/// As filecoin-proofs-api writes it.
#[derive(Serialize)]
struct Phase1Output<Partitions> {
    registered_proof: String,
    vanilla_proofs: BTreeMap<String, Partitions>,
    comm_r: [u8; 32],
    comm_d: [u8; 32],
    replica_id: [u8; 32],
    seed: [u8; 32],
    ticket: [u8; 32],
}

/// The labels of the challenged nodes and of their parents.
struct Labels {
    /// For each challenged node, its parents in the DRG and then those in the expander.
    parents: BTreeMap<u64, Vec<u32>>,
    columns: BTreeMap<u64, Vec<Fr>>,
}

impl Labels {
    fn new(
        graph: &StackedBucketGraph<TreeRHasher>,
        layers: usize,
        challenged: &BTreeSet<u64>,
        replica_id: &[u8],
        sector: Sector,
    ) -> Result<Self> {
        let mut labels = Self { parents: BTreeMap::new(), columns: BTreeMap::new() };
        for &node in challenged {
            let mut parents = vec![0; BASE_DEGREE + EXP_DEGREE];
            graph.base_graph().parents(node as usize, &mut parents[..BASE_DEGREE])?;
            graph.expanded_parents(node as usize, &mut parents[BASE_DEGREE..])?;
            for member in parents.iter().map(|&parent| u64::from(parent)).chain([node]) {
                let column = (0..layers as u64).map(|layer| sector.draw("label", [layer, member])).collect();
                labels.columns.insert(member, column);
            }
            labels.parents.insert(node, parents);
        }
        // A challenged node may be a parent too: of a later node in its layer, or of any in the next.
        for layer in 1..=layers {
            for &node in challenged {
                let head = [replica_id, &(layer as u32).to_be_bytes(), &node.to_be_bytes(), &[0; 20]].concat();
                let inputs = labels.inputs(node, layer);
                let hasher = inputs.iter().fold(Sha256::new_with_prefix(head), |sha, x| sha.chain_update(x));
                labels.columns.entry(node).and_modify(|column| column[layer - 1] = truncated(hasher));
            }
        }
        Ok(labels)
    }

    /// What a node's label in a layer, counted from 1, is the hash of.
    fn inputs(&self, node: u64, layer: usize) -> Vec<DefaultTreeDomain> {
        let parents = &self.parents[&node][..BASE_DEGREE + if layer > 1 { EXP_DEGREE } else { 0 }];
        let label =
            |(i, &parent): (usize, &u32)| self.columns[&parent.into()][layer - if i < BASE_DEGREE { 1 } else { 2 }];
        parents.iter().enumerate().map(label).cycle().take(TOTAL_PARENTS).map(Into::into).collect()
    }

    fn column(&self, node: u64) -> Vec<DefaultTreeDomain> {
        self.columns[&node].iter().map(|&label| label.into()).collect()
    }

    fn column_hashes(&self) -> Result<BTreeMap<u64, Fr>> {
        let hash = |&node: &u64| Ok((node, Column::<TreeRHasher>::new(node as u32, self.column(node))?.hash()));
        self.columns.keys().map(hash).collect()
    }
}

fn size_name(bytes: u64) -> String {
    let unit = bytes.ilog2() / 10;
    format!("StackedDrg{}{}iB", bytes >> (10 * unit), ["K", "M", "G"][unit as usize - 1])
}

pub fn request<T: Shape>(proof: Registered, sector: Sector) -> Result<Vec<u8>> {
    let config = proof.porep_config()?;
    let parameters = public_params::<T>(&config)?;
    let (nodes, layers) = (proof.sector_bytes() / 32, parameters.num_layers);
    let data = |node| if sector.has_data { sector.draw("data", [0, node]) } else { Fr::ZERO };
    let mut tree_d = Tree::repeating(Hash::Sha256, nodes, DATA_PERIOD - 1, data);
    let comm_d = tree_d.root().to_bytes_le();
    let [ticket, seed] = ["ticket", "seed"].map(|purpose| sector.draw(purpose, [0, 0]).to_bytes_le());
    let replica_id: [u8; 32] =
        generate_replica_id::<TreeRHasher, _>(&prover_id(MINER), sector.number, &ticket, comm_d, &config.porep_id)
            .into();

    let inputs = public_inputs([replica_id, comm_d, [0; 32], seed])?;
    let partitions: Vec<Vec<usize>> = (0..usize::from(config.partitions))
        .map(|k| inputs.challenges(&parameters.challenges, nodes as usize, Some(k)))
        .collect();
    let challenged = partitions.iter().flatten().map(|&node| node as u64).collect();
    let labels = Labels::new(&parameters.graph, layers, &challenged, &replica_id, sector)?;
    let encoded = |&node: &u64| (node, labels.columns[&node][layers - 1] + tree_d.node(0, node));
    let mut tree_r = Tree::sparse(nodes, challenged.iter().map(encoded).collect(), sector, "tree R");
    let mut tree_c = Tree::sparse(nodes, labels.column_hashes()?, sector, "tree C");

    let mut answer = |node: u64| {
        let mut column = |node: u32| ColumnProof::new(node, labels.column(node.into()), tree_c.open(node.into()));
        let mut drg_parents: Vec<_> = labels.parents[&node].iter().map(|&parent| column(parent)).collect();
        let exp_parents = drg_parents.split_off(BASE_DEGREE);
        VanillaSealProof::<T> {
            comm_d_proofs: tree_d.open(node),
            comm_r_last_proof: tree_r.open(node),
            replica_column_proofs: ReplicaColumnProof { c_x: column(node as u32), drg_parents, exp_parents },
            labeling_proofs: (1..=layers).map(|i| LabelingProof::new(i as u32, node, labels.inputs(node, i))).collect(),
            encoding_proof: EncodingProof::new(layers as u32, node, labels.inputs(node, layers)),
        }
    };
    let proofs: Vec<Vec<_>> =
        partitions.iter().map(|nodes| nodes.iter().map(|&node| answer(node as u64)).collect()).collect();

    let name = size_name(proof.sector_bytes());
    let output = Phase1Output {
        registered_proof: format!("{name}V1_1"),
        vanilla_proofs: BTreeMap::from([(format!("{name}V1"), proofs)]),
        comm_r: poseidon(&[tree_c.root(), tree_r.root()]).to_bytes_le(),
        comm_d,
        replica_id,
        seed,
        ticket,
    };
    let envelope = serde_json::json!({
        "SectorNum": sector.number,
        "Phase1Out": BASE64_STANDARD.encode(serde_json::to_vec(&output)?),
        "SectorSize": proof.sector_bytes(),
    });
    encode(proof, [&[]; 4], &[serde_json::to_vec(&envelope)?])
}
