//! A request's file, and the configurations of the registered proofs.

use std::collections::BTreeMap;

use anyhow::Result;
use base64::prelude::{Engine, BASE64_STANDARD};
use filecoin_proofs::{
    DefaultTreeDomain, FallbackPoStSectorProof, MerkleTreeTrait, PoRepConfig, PoStConfig, PoStType, SectorSize,
    TreeRHasher,
};
use serde::{Deserialize, Serialize};
use serde_json::{value::RawValue, Value};
use storage_proofs_core::api_version::{ApiFeature, ApiVersion};
use storage_proofs_core::sector::SectorId;

pub trait Shape: 'static + MerkleTreeTrait<Hasher = TreeRHasher> {}
impl<T: 'static + MerkleTreeTrait<Hasher = TreeRHasher>> Shape for T {}

/// By the registered proof's remainder over five: the size of sector, and the sectors in a WindowPoSt's partition.
const SIZES: [(u64, usize); 5] = [(2 << 10, 2), (8 << 20, 2), (512 << 20, 2), (32 << 30, 2349), (64 << 30, 2300)];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Kind {
    #[default]
    PorepSealCommit,
    SnapDealsUpdate,
    WindowPostPartition,
    WinningPost,
}

/// Bytes are in base64.
#[derive(Default, Serialize, Deserialize)]
pub struct Request {
    pub proof_kind: Kind,
    pub registered_proof: u64,
    pub miner_id: u64,
    pub partition_index: u32,
    pub randomness: String,
    pub comm_r_old: String,
    pub comm_r_new: String,
    pub comm_d_new: String,
    pub vanilla_proof: String,
    pub vanilla_proofs: Vec<String>,
}

#[derive(Deserialize)]
pub struct Phase1Output {
    pub vanilla_proofs: BTreeMap<String, Box<RawValue>>,
    pub comm_r: [u8; 32],
    pub comm_d: [u8; 32],
    pub replica_id: DefaultTreeDomain,
    pub seed: [u8; 32],
    pub ticket: [u8; 32],
}

/// The miner's id in LEB128. The tests' miners take two bytes.
pub const fn prover_id(miner: u64) -> [u8; 32] {
    assert!(128 <= miner && miner < 1 << 14);
    let mut id = [0; 32];
    (id[0], id[1]) = (miner as u8 | 0x80, (miner >> 7) as u8);
    id
}

pub fn bytes(text: &str) -> Vec<u8> {
    BASE64_STANDARD.decode(text).expect("it is base64")
}

fn array(text: &str) -> [u8; 32] {
    bytes(text).try_into().expect("it has 32 bytes")
}

impl Request {
    pub fn read(path: &str) -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(path)?)?)
    }

    pub fn sector_bytes(&self) -> u64 {
        SIZES[self.registered_proof as usize % 5].0
    }

    pub fn prover_id(&self) -> [u8; 32] {
        prover_id(self.miner_id)
    }

    /// SnapDeals takes the configuration of the sector's PoRep.
    pub fn update_config(&self) -> PoRepConfig {
        porep_config(5 + self.registered_proof)
    }

    pub fn randomness(&self) -> [u8; 32] {
        array(&self.randomness)
    }

    pub fn commitments(&self) -> [[u8; 32]; 3] {
        [array(&self.comm_r_old), array(&self.comm_r_new), array(&self.comm_d_new)]
    }

    pub fn post_proofs<Tree: Shape>(&self) -> Vec<FallbackPoStSectorProof<Tree>> {
        self.vanilla_proofs.iter().map(|text| bincode::deserialize(&bytes(text)).expect("it is a PoSt's")).collect()
    }

    pub fn phase1_output(&self) -> Result<(SectorId, Phase1Output)> {
        let envelope: Value = serde_json::from_slice(&bytes(&self.vanilla_proof))?;
        let output = serde_json::from_slice(&bytes(envelope["Phase1Out"].as_str().unwrap_or_default()))?;
        Ok((envelope["SectorNum"].as_u64().unwrap_or_default().into(), output))
    }
}

pub fn porep_config(registered_proof: u64) -> PoRepConfig {
    let (api_version, features) = match registered_proof {
        5..10 => (ApiVersion::V1_1_0, vec![]),
        10..15 => (ApiVersion::V1_2_0, vec![ApiFeature::SyntheticPoRep]),
        15..20 => (ApiVersion::V1_2_0, vec![ApiFeature::NonInteractivePoRep]),
        other => panic!("no test seals under registered proof {other}"),
    };
    let mut porep_id = [0; 32];
    porep_id[0] = registered_proof as u8;
    PoRepConfig::new_groth16_with_features(SIZES[registered_proof as usize % 5].0, porep_id, api_version, features)
        .expect("the features suit the version")
}

pub fn post_config(registered_proof: u64) -> PoStConfig {
    let (sector_bytes, sectors) = SIZES[registered_proof as usize % 5];
    let (typ, sector_count, challenge_count, api_version) = match registered_proof {
        0..5 => (PoStType::Winning, 1, 66, ApiVersion::V1_0_0),
        5..10 => (PoStType::Window, sectors, 10, ApiVersion::V1_0_0),
        _ => (PoStType::Window, sectors, 10, ApiVersion::V1_2_0),
    };
    PoStConfig {
        typ,
        sector_size: SectorSize(sector_bytes),
        sector_count,
        challenge_count,
        priority: false,
        api_version,
    }
}
