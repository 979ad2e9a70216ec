//! Runs a circuit for its values alone, and packs them as `proofs/packed_witness.hpp` says.

use anyhow::{ensure, Result};
use bellpepper_core::{ConstraintSystem, Index, SynthesisError, Variable};
use blstrs::Scalar as Fr;
use ff::Field;

use crate::messages::{field_element, Invalid, Signal};

const BLOCK_BYTES: usize = 16;
const VALUE_BYTES: usize = 32;

pub trait Sink: Send {
    fn input(&mut self, value: Fr);
    fn auxiliary(&mut self, value: Fr);
}

/// A circuit allocates its inputs among its other wires, but they come first in a witness. So the packer starts from
/// the signals that the coordinator derived, and holds the circuit's inputs to them.
pub struct Packer<'a> {
    blocks: &'a mut [u8],
    values: &'a mut [u8],
    wires: usize,
    signals: Vec<Fr>,
    inputs: Vec<Fr>,
    packed: usize,
    listed: usize,
    ones: u64,
    full: u64,
}

impl<'a> Packer<'a> {
    pub fn new(buffer: &'a mut [u8], wires: usize, signals: &[Signal]) -> Result<Self> {
        let block_bytes = wires.div_ceil(64) * BLOCK_BYTES;
        ensure!(block_bytes <= buffer.len(), "the buffer is too short for {wires} wires");
        let (blocks, values) = buffer.split_at_mut(block_bytes);
        let signals: Vec<Fr> =
            signals.iter().map(|bytes| field_element(bytes, "a public input")).collect::<Result<_>>()?;
        let mut packer =
            Self { blocks, values, wires, signals: vec![], inputs: vec![], packed: 0, listed: 0, ones: 0, full: 0 };
        packer.push(Fr::ONE);
        signals.iter().for_each(|&signal| packer.push(signal));
        Ok(Self { signals, ..packer })
    }

    /// What does not fit is only counted, and `finish` reports it.
    #[inline]
    fn push(&mut self, value: Fr) {
        // Bits are as good as random, so nothing branches on which one it is.
        let is_one = value == Fr::ONE;
        self.ones |= u64::from(is_one) << (self.packed % 64);
        if !(is_one | (value == Fr::ZERO)) {
            self.list(value);
        }
        self.packed += 1;
        if self.packed.is_multiple_of(64) {
            self.close_block();
        }
    }

    fn list(&mut self, value: Fr) {
        self.full |= 1 << (self.packed % 64);
        if let Some(place) = self.values.get_mut(self.listed * VALUE_BYTES..(self.listed + 1) * VALUE_BYTES) {
            place.copy_from_slice(&value.to_bytes_le());
        }
        self.listed += 1;
    }

    fn close_block(&mut self) {
        let start = (self.packed - 1) / 64 * BLOCK_BYTES;
        if let Some(place) = self.blocks.get_mut(start..start + BLOCK_BYTES) {
            place.copy_from_slice(&(u128::from(self.full) << 64 | u128::from(self.ones)).to_le_bytes());
        }
        (self.ones, self.full) = (0, 0);
    }

    /// The bytes that the witness takes.
    pub fn finish(mut self) -> Result<usize> {
        if !self.packed.is_multiple_of(64) {
            self.close_block();
        }
        ensure!(
            self.packed == self.wires,
            "the vanilla proof gives {} wires, and the circuit has {}",
            self.packed,
            self.wires
        );
        ensure!(self.inputs == self.signals, Invalid("the vanilla proof is for other public inputs".into()));
        ensure!(self.listed * VALUE_BYTES <= self.values.len(), "the buffer is too short for {} values", self.listed);
        Ok(self.blocks.len() + self.listed * VALUE_BYTES)
    }
}

impl Sink for Packer<'_> {
    fn input(&mut self, value: Fr) {
        self.inputs.push(value);
    }

    #[inline]
    fn auxiliary(&mut self, value: Fr) {
        self.push(value);
    }
}

/// The values of a part of a circuit, made on another thread.
#[derive(Default)]
pub struct Collected {
    inputs: Vec<Fr>,
    auxiliaries: Vec<Fr>,
}

impl Collected {
    pub fn replay(&self, packer: &mut Packer) {
        self.inputs.iter().for_each(|&value| packer.input(value));
        self.auxiliaries.iter().for_each(|&value| packer.auxiliary(value));
    }
}

impl Sink for Collected {
    fn input(&mut self, value: Fr) {
        self.inputs.push(value);
    }

    fn auxiliary(&mut self, value: Fr) {
        self.auxiliaries.push(value);
    }
}

/// A constraint system that evaluates no constraint.
pub struct Values<'a, S> {
    sink: &'a mut S,
    inputs: usize,
    auxiliaries: usize,
}

impl<'a, S> Values<'a, S> {
    pub fn new(sink: &'a mut S) -> Self {
        Self { sink, inputs: 1, auxiliaries: 0 }
    }
}

impl<S: Sink> ConstraintSystem<Fr> for Values<'_, S> {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Fr, SynthesisError>,
    {
        self.sink.auxiliary(value()?);
        self.auxiliaries += 1;
        Ok(Variable(Index::Aux(self.auxiliaries - 1)))
    }

    fn alloc_input<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Fr, SynthesisError>,
    {
        self.sink.input(value()?);
        self.inputs += 1;
        Ok(Variable(Index::Input(self.inputs - 1)))
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, _: LA, _: LB, _: LC) {}

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}
