//! Requests for sectors that were never sealed, which Filecoin's verifier accepts all the same. Only the nodes that a
//! proof opens are computed, so a sector of 32 GiB takes seconds. They are for benchmarks and tests.

pub mod porep;
pub mod post;
pub mod snap;
mod tree;

use anyhow::Result;
use blstrs::Scalar as Fr;
use sha2::{Digest, Sha256};

use crate::messages::{Request, VERSION};
use crate::registry::Registered;

const MINER: u64 = 1000;

#[derive(Clone, Copy)]
pub struct Sector {
    pub number: u64,
    /// A sector without data holds zeros. Only a PoRep's can be such.
    pub has_data: bool,
}

impl Sector {
    /// A value that looks random, and depends only on the sector's number and these.
    fn draw(self, purpose: &str, place: [u64; 2]) -> Fr {
        let numbers = [self.number, place[0], place[1]].map(u64::to_le_bytes).concat();
        truncated(Sha256::new().chain_update(purpose).chain_update(numbers))
    }
}

/// The digest without its top two bits, as Filecoin makes a field element of one.
fn truncated(hasher: Sha256) -> Fr {
    let mut bytes: [u8; 32] = hasher.finalize().into();
    bytes[31] &= 0x3f;
    Fr::from_bytes_le(&bytes).expect("254 bits are below the prime")
}

/// `fields` are the randomness, comm_r_old, comm_r_new and comm_d_new.
fn encode(proof: Registered, fields: [&[u8]; 4], vanilla_proofs: &[Vec<u8>]) -> Result<Vec<u8>> {
    let [randomness, comm_r_old, comm_r_new, comm_d_new] = fields;
    Ok(bincode::serialize(&Request {
        version: VERSION,
        kind: proof.kind,
        registered_proof: proof.number,
        miner_id: MINER,
        partition_index: 0,
        randomness,
        comm_r_old,
        comm_r_new,
        comm_d_new,
        vanilla_proofs: vanilla_proofs.iter().map(Vec::as_slice).collect(),
    })?)
}
