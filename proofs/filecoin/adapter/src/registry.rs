//! From the chain's numbers for its proofs to the crates' configurations.

use anyhow::{anyhow, bail, ensure, Result};
use filecoin_proofs::{
    MerkleTreeTrait, PoRepConfig, PoStConfig, PoStType, SectorSize, TreeRHasher, PUBLISHED_SECTOR_SIZES,
    WINDOW_POST_CHALLENGE_COUNT, WINDOW_POST_SECTOR_COUNT, WINNING_POST_CHALLENGE_COUNT, WINNING_POST_SECTOR_COUNT,
};
use serde::{Deserialize, Serialize};
use storage_proofs_core::api_version::{ApiFeature, ApiVersion};

/// A sector's shape of tree.
pub trait Shape: 'static + MerkleTreeTrait<Hasher = TreeRHasher> {}
impl<T: 'static + MerkleTreeTrait<Hasher = TreeRHasher>> Shape for T {}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    PoRep,
    Snap,
    WindowPoSt,
    WinningPoSt,
}

/// Each variant of a proof takes five numbers in a row, one for each size of sector.
#[derive(Clone, Copy)]
pub struct Registered {
    pub kind: Kind,
    pub number: u64,
}

const SIZES: u64 = PUBLISHED_SECTOR_SIZES.len() as u64;

impl Registered {
    pub fn new(kind: Kind, number: u64) -> Result<Self> {
        let variants = match kind {
            Kind::PoRep => 0..4,
            Kind::Snap | Kind::WinningPoSt => 0..1,
            Kind::WindowPoSt => 1..3,
        };
        ensure!(variants.contains(&(number / SIZES)), "{number} is not a registered proof of {kind:?}");
        Ok(Self { kind, number })
    }

    /// The first of the variants that share a circuit.
    pub fn for_circuit(kind: &str, sector_bytes: &str) -> Result<Self> {
        let (kind, first) = match kind {
            "porep" => (Kind::PoRep, 0),
            "snap" => (Kind::Snap, 0),
            "wpost" => (Kind::WindowPoSt, SIZES),
            "winning" => (Kind::WinningPoSt, 0),
            _ => bail!("{kind} is not a kind of proof"),
        };
        let size = PUBLISHED_SECTOR_SIZES.iter().position(|size| size.to_string() == sector_bytes);
        Self::new(kind, first + size.ok_or_else(|| anyhow!("{sector_bytes} is not a size of sector"))? as u64)
    }

    /// From the first variant to the interactive one that the chain takes today.
    pub fn current(self) -> Self {
        let has_second = matches!(self.kind, Kind::PoRep | Kind::WindowPoSt);
        Self { number: self.number + if has_second { SIZES } else { 0 }, ..self }
    }

    pub fn sector_bytes(self) -> u64 {
        PUBLISHED_SECTOR_SIZES[(self.number % SIZES) as usize]
    }

    pub fn porep_config(self) -> Result<PoRepConfig> {
        let (version, features) = match self.number / SIZES {
            0 => (ApiVersion::V1_0_0, vec![]),
            1 => (ApiVersion::V1_1_0, vec![]),
            2 => (ApiVersion::V1_2_0, vec![ApiFeature::SyntheticPoRep]),
            _ => (ApiVersion::V1_2_0, vec![ApiFeature::NonInteractivePoRep]),
        };
        let mut porep_id = [0; 32];
        porep_id[..8].copy_from_slice(&self.number.to_le_bytes());
        PoRepConfig::new_groth16_with_features(self.sector_bytes(), porep_id, version, features)
    }

    pub fn post_config(self) -> PoStConfig {
        let (typ, sector_count, challenge_count) = if self.kind == Kind::WinningPoSt {
            (PoStType::Winning, WINNING_POST_SECTOR_COUNT, WINNING_POST_CHALLENGE_COUNT)
        } else {
            let counts = WINDOW_POST_SECTOR_COUNT.read().expect("nothing writes the counts");
            (PoStType::Window, counts[&self.sector_bytes()], WINDOW_POST_CHALLENGE_COUNT)
        };
        let api_version = if self.number / SIZES == 2 { ApiVersion::V1_2_0 } else { ApiVersion::V1_0_0 };
        let sector_size = SectorSize(self.sector_bytes());
        PoStConfig { typ, sector_size, sector_count, challenge_count, priority: false, api_version }
    }
}
