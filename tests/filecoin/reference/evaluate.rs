//! What bellperson's gadgets make of a partition: its witness, and the vectors a, b and c that bellperson's prover
//! would transform. The circuit is the one that `filecoin-proofs` would give that prover.

use anyhow::Result;
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar as Fr;
use ff::Field;
use filecoin_proofs::DefaultPieceHasher;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_porep::stacked::StackedCompound;
use storage_proofs_post::fallback::{FallbackPoStCompound, Sector};
use storage_proofs_update::EmptySectorUpdateCompound;

use crate::request::{Kind, Request, Shape};
use crate::vanilla;

type Sum = LinearCombination<Fr>;

#[derive(Default)]
pub struct Evaluator {
    inputs: Vec<Fr>,
    auxiliaries: Vec<Fr>,
    /// Of a, b and c, if they are wanted.
    hashes: Option<[Sha256; 3]>,
}

impl Evaluator {
    pub fn new(with_vectors: bool) -> Self {
        Self { inputs: vec![Fr::ONE], auxiliaries: vec![], hashes: with_vectors.then(Default::default) }
    }

    #[inline(never)]
    fn add(&mut self, sums: [Sum; 3]) {
        for (hash, sum) in self.hashes.iter_mut().flatten().zip(sums) {
            hash.update(sum.eval(&self.inputs, &self.auxiliaries).to_bytes_le());
        }
    }

    pub fn print_vector_digests(mut self) {
        for i in 0..self.inputs.len() {
            self.add([Sum::from_variable(Variable(Index::Input(i))), Sum::zero(), Sum::zero()]);
        }
        self.hashes.into_iter().flatten().for_each(|hash| println!("{:x}", hash.finalize()));
    }

    /// Of the witness as `proofs/packed_witness.hpp` packs it.
    pub fn print_witness_digest(mut self) {
        self.auxiliaries.splice(0..0, self.inputs);
        let wires = self.auxiliaries;
        let is_listed = |value: &Fr| *value != Fr::ZERO && *value != Fr::ONE;
        let mut hash = Sha256::new();
        for block in wires.chunks(64) {
            let mask = |has: &dyn Fn(&Fr) -> bool| block.iter().rev().fold(0, |mask, x| mask << 1 | u64::from(has(x)));
            hash.update(mask(&|value| *value == Fr::ONE).to_le_bytes());
            hash.update(mask(&is_listed).to_le_bytes());
        }
        wires.iter().filter(|value| is_listed(value)).for_each(|value| hash.update(value.to_bytes_le()));
        println!("{:x}", hash.finalize());
    }

    /// A PoSt's circuit is its sectors in a row. A witness needs no wire's number, so they can run side by side.
    fn run_sectors<Tree: Shape>(&mut self, sectors: &[Sector<Tree>]) -> Result<(), SynthesisError> {
        for some in sectors.chunks(64) {
            let run = |sector: &Sector<Tree>| {
                let mut part = Self::new(false);
                sector.synthesize(&mut part).map(|()| part)
            };
            for part in some.par_iter().map(run).collect::<Result<Vec<_>, _>>()? {
                self.inputs.extend(&part.inputs[1..]);
                self.auxiliaries.extend(part.auxiliaries);
            }
        }
        Ok(())
    }

    pub fn run<Tree: Shape>(&mut self, request: &Request, k: usize) -> Result<()> {
        match request.proof_kind {
            Kind::PorepSealCommit => {
                let (parameters, inputs, proofs) = vanilla::porep::<Tree>(request)?;
                StackedCompound::<Tree, DefaultPieceHasher>::circuit(&inputs, (), &proofs[k], &parameters, Some(k))?
                    .synthesize(self)?;
            }
            Kind::SnapDealsUpdate => {
                let (parameters, inputs, proof) = vanilla::snap::<Tree>(request, k)?;
                EmptySectorUpdateCompound::<Tree>::circuit(&inputs, (), &proof, &parameters, Some(k))?
                    .synthesize(self)?;
            }
            Kind::WindowPostPartition | Kind::WinningPost => {
                let (parameters, inputs, proof) = vanilla::post::<Tree>(request)?;
                let circuit =
                    FallbackPoStCompound::<Tree>::circuit(&inputs, Default::default(), &proof, &parameters, Some(0))?;
                if circuit.sectors.len() > 100 && self.hashes.is_none() {
                    self.run_sectors(&circuit.sectors)?;
                } else {
                    circuit.synthesize(self)?;
                }
            }
        }
        Ok(())
    }
}

impl ConstraintSystem<Fr> for Evaluator {
    type Root = Self;

    fn alloc<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Fr, SynthesisError>,
    {
        self.auxiliaries.push(value()?);
        Ok(Variable(Index::Aux(self.auxiliaries.len() - 1)))
    }

    fn alloc_input<F, A, AR>(&mut self, _: A, value: F) -> Result<Variable, SynthesisError>
    where
        F: FnOnce() -> Result<Fr, SynthesisError>,
    {
        self.inputs.push(value()?);
        Ok(Variable(Index::Input(self.inputs.len() - 1)))
    }

    fn enforce<A, AR, LA, LB, LC>(&mut self, _: A, a: LA, b: LB, c: LC)
    where
        LA: FnOnce(Sum) -> Sum,
        LB: FnOnce(Sum) -> Sum,
        LC: FnOnce(Sum) -> Sum,
    {
        if self.hashes.is_some() {
            self.add([a(Sum::zero()), b(Sum::zero()), c(Sum::zero())]);
        }
    }

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}
