//! The vectors a, b and c that bellperson's prover would transform. It keeps its own private, so this evaluates each
//! constraint as it does, with its `LinearCombination::eval`, on the circuit that `filecoin-proofs` would give it.

use anyhow::Result;
use bellperson::{Circuit, ConstraintSystem, Index, LinearCombination, SynthesisError, Variable};
use blstrs::Scalar as Fr;
use ff::Field;
use filecoin_proofs::parameters::{public_params, window_post_public_params, winning_post_public_params};
use filecoin_proofs::{single_partition_vanilla_proofs, DefaultPieceHasher, SectorUpdateConfig};
use sha2::{Digest, Sha256};
use storage_proofs_core::compound_proof::CompoundProof;
use storage_proofs_porep::stacked::{self, StackedCompound};
use storage_proofs_post::fallback::{self, FallbackPoStCompound};
use storage_proofs_update::{self as update, EmptySectorUpdateCompound};

use crate::request::{bytes, porep_config, post_config, Kind, Request, Tree, PROVER_ID};

type Sum = LinearCombination<Fr>;

#[derive(Default)]
struct Evaluator {
    inputs: Vec<Fr>,
    auxiliaries: Vec<Fr>,
    hashes: [Sha256; 3],
}

impl Evaluator {
    #[inline(never)]
    fn add(&mut self, sums: [Sum; 3]) {
        for (hash, sum) in self.hashes.iter_mut().zip(sums) {
            hash.update(sum.eval(&self.inputs, &self.auxiliaries).to_bytes_le());
        }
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
        self.add([a(Sum::zero()), b(Sum::zero()), c(Sum::zero())]);
    }

    fn push_namespace<NR, N>(&mut self, _: N) {}

    fn pop_namespace(&mut self) {}

    fn get_root(&mut self) -> &mut Self {
        self
    }
}

fn porep(request: &Request, evaluator: &mut Evaluator) -> Result<()> {
    let (_, output) = request.phase1_output()?;
    let tau = Some(stacked::Tau { comm_d: output.comm_d.into(), comm_r: output.comm_r.into() });
    let inputs = stacked::PublicInputs { replica_id: output.replica_id, tau, seed: Some(output.seed), k: None };
    let parameters = public_params::<Tree>(&porep_config(request.registered_proof))?;
    let k = output.vanilla_proofs.len() - 1;
    let circuit = StackedCompound::<Tree, DefaultPieceHasher>::circuit(
        &inputs,
        (),
        &output.vanilla_proofs[k],
        &parameters,
        Some(k),
    )?;
    Ok(circuit.synthesize(evaluator)?)
}

fn snap(request: &Request, evaluator: &mut Evaluator) -> Result<()> {
    let [old, new, data] = request.commitments();
    let h = SectorUpdateConfig::from_porep_config(&porep_config(5)).h;
    let inputs =
        update::PublicInputs { k: 0, comm_r_old: old.into(), comm_r_new: new.into(), comm_d_new: data.into(), h };
    let vanilla = bincode::deserialize(&bytes(&request.vanilla_proofs[0]))?;
    let parameters = update::PublicParams::from_sector_size(2048);
    Ok(EmptySectorUpdateCompound::<Tree>::circuit(&inputs, (), &vanilla, &parameters, Some(0))?
        .synthesize(evaluator)?)
}

fn post(request: &Request, evaluator: &mut Evaluator) -> Result<()> {
    let config = post_config(request.registered_proof);
    let parameters = match request.proof_kind {
        Kind::WinningPost => winning_post_public_params::<Tree>(&config)?,
        _ => window_post_public_params::<Tree>(&config)?,
    };
    let proofs = request.post_proofs();
    let inputs = fallback::PublicInputs {
        randomness: request.randomness().into(),
        prover_id: PROVER_ID.into(),
        sectors: proofs
            .iter()
            .map(|proof| fallback::PublicSector { id: proof.sector_id, comm_r: proof.comm_r })
            .collect(),
        k: Some(request.partition_index as usize),
    };
    let vanilla = single_partition_vanilla_proofs(&config, &parameters, &inputs, &proofs)?;
    let circuit = FallbackPoStCompound::<Tree>::circuit(&inputs, Default::default(), &vanilla, &parameters, Some(0))?;
    Ok(circuit.synthesize(evaluator)?)
}

pub fn print_digests(request: &Request) -> Result<()> {
    let mut evaluator = Evaluator { inputs: vec![Fr::ONE], ..Evaluator::default() };
    match request.proof_kind {
        Kind::PorepSealCommit => porep(request, &mut evaluator)?,
        Kind::SnapDealsUpdate => snap(request, &mut evaluator)?,
        Kind::WindowPostPartition | Kind::WinningPost => post(request, &mut evaluator)?,
    }
    for i in 0..evaluator.inputs.len() {
        evaluator.add([Sum::from_variable(Variable(Index::Input(i))), Sum::zero(), Sum::zero()]);
    }
    for hash in evaluator.hashes {
        println!("{:x}", hash.finalize());
    }
    Ok(())
}
