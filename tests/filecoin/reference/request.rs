//! A request's file, and the configurations of the registered proofs for 2 KiB.

use anyhow::Result;
use base64::prelude::{Engine, BASE64_STANDARD};
use filecoin_proofs::{
    FallbackPoStSectorProof, PoRepConfig, PoRepProofPartitions, PoStConfig, PoStType, SealCommitPhase1Output,
    SectorShape2KiB, SectorSize,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use storage_proofs_core::api_version::{ApiFeature, ApiVersion};
use storage_proofs_core::sector::SectorId;

pub type Tree = SectorShape2KiB;

pub const MINER: u64 = 1000;
pub const PROVER_ID: [u8; 32] = {
    let mut id = [0; 32];
    (id[0], id[1]) = (0xe8, 0x07);
    id
};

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

    pub fn randomness(&self) -> [u8; 32] {
        array(&self.randomness)
    }

    pub fn commitments(&self) -> [[u8; 32]; 3] {
        [array(&self.comm_r_old), array(&self.comm_r_new), array(&self.comm_d_new)]
    }

    pub fn post_proofs(&self) -> Vec<FallbackPoStSectorProof<Tree>> {
        self.vanilla_proofs.iter().map(|text| bincode::deserialize(&bytes(text)).expect("it is a PoSt's")).collect()
    }

    pub fn phase1_output(&self) -> Result<(SectorId, SealCommitPhase1Output<Tree>)> {
        let envelope: Value = serde_json::from_slice(&bytes(&self.vanilla_proof))?;
        let mut output: Value = serde_json::from_slice(&bytes(envelope["Phase1Out"].as_str().unwrap_or_default()))?;
        output["vanilla_proofs"] = output["vanilla_proofs"]["StackedDrg2KiBV1"].take();
        Ok((envelope["SectorNum"].as_u64().unwrap_or_default().into(), serde_json::from_value(output)?))
    }
}

pub fn porep_config(registered_proof: u64) -> PoRepConfig {
    let (api_version, api_features, partitions) = match registered_proof {
        5 => (ApiVersion::V1_1_0, vec![], 1),
        10 => (ApiVersion::V1_2_0, vec![ApiFeature::SyntheticPoRep], 1),
        15 => (ApiVersion::V1_2_0, vec![ApiFeature::NonInteractivePoRep], 13),
        other => panic!("no test seals under registered proof {other}"),
    };
    let mut porep_id = [0; 32];
    porep_id[0] = registered_proof as u8;
    let partitions = PoRepProofPartitions(partitions);
    PoRepConfig { sector_size: SectorSize(2048), partitions, porep_id, api_version, api_features }
}

pub fn post_config(registered_proof: u64) -> PoStConfig {
    let (typ, sector_count, challenge_count, api_version) = match registered_proof {
        0 => (PoStType::Winning, 1, 66, ApiVersion::V1_0_0),
        5 => (PoStType::Window, 2, 10, ApiVersion::V1_0_0),
        10 => (PoStType::Window, 2, 10, ApiVersion::V1_2_0),
        other => panic!("registered proof {other} is not for 2 KiB"),
    };
    PoStConfig { typ, sector_size: SectorSize(2048), sector_count, challenge_count, priority: false, api_version }
}
