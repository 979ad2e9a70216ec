//! What passes between Proofmill and this program, in bincode: little-endian, with a u64 before each list.

use std::fmt;
use std::io::{self, Write};

use anyhow::{anyhow, Result};
use blstrs::Scalar as Fr;
use filecoin_hashers::Domain;
use serde::{Deserialize, Serialize};

use crate::registry::Kind;

pub const VERSION: u32 = 1;

/// A field element as a plain little-endian integer.
pub type Signal = [u8; 32];

#[derive(Serialize, Deserialize)]
pub struct Request<'a> {
    pub version: u32,
    pub kind: Kind,
    pub registered_proof: u64,
    pub miner_id: u64,
    pub partition_index: u32,
    pub randomness: &'a [u8],
    pub comm_r_old: &'a [u8],
    pub comm_r_new: &'a [u8],
    pub comm_d_new: &'a [u8],
    pub vanilla_proofs: Vec<&'a [u8]>,
}

/// The miner's id in unsigned LEB128.
pub fn prover_id(miner_id: u64) -> [u8; 32] {
    let mut bytes = Vec::new();
    push_leb128(&mut bytes, miner_id);
    std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0))
}

/// Its vanilla proof has the right types, and Proofmill checks its hashes.
pub struct Partition {
    /// What an error calls the vanilla proof.
    subject: String,
    /// All that a node needs for the witness: the version, the public inputs and the vanilla proof.
    payload: Vec<u8>,
}

impl Partition {
    pub fn new(subject: String, inputs: &[Fr], vanilla_proof: &impl Serialize) -> Result<Self> {
        let signals: Vec<Signal> = inputs.iter().map(Fr::to_bytes_le).collect();
        let payload = (VERSION, signals, bincode::serialized_size(vanilla_proof)?, vanilla_proof);
        Ok(Self { subject, payload: bincode::serialize(&payload)? })
    }

    pub fn write_all(partitions: &[Self], mut output: impl Write) -> io::Result<()> {
        output.write_all(&(partitions.len() as u64).to_le_bytes())?;
        for list in partitions.iter().flat_map(|partition| [partition.subject.as_bytes(), &partition.payload]) {
            output.write_all(&(list.len() as u64).to_le_bytes())?;
            output.write_all(list)?;
        }
        Ok(())
    }
}

/// The input is well formed, and the answer is no.
#[derive(Debug)]
pub struct Invalid(pub String);

impl fmt::Display for Invalid {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Invalid {}

pub fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8], name: &str) -> Result<T> {
    bincode::deserialize(bytes).map_err(|error| match *error {
        bincode::ErrorKind::Io(_) => anyhow!("{name} is cut short, or is of another kind of proof or size of sector"),
        other => anyhow!("{name} cannot be decoded: {other}"),
    })
}

pub fn field_element(bytes: &[u8], name: &str) -> Result<Fr> {
    let array = bytes.try_into().map_err(|_| anyhow!("{name} has {} bytes, not 32", bytes.len()))?;
    Option::from(Fr::from_bytes_le(array)).ok_or_else(|| anyhow!("{name} is not below the prime r"))
}

pub fn commitment<T: Domain>(bytes: &[u8], name: &str) -> Result<T> {
    field_element(bytes, name).map(T::from)
}

#[inline]
pub fn push_leb128(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}
