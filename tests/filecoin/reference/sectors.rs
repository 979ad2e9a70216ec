//! Seals three sectors and updates one, and writes what Curio would send for them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::prelude::{Engine, BASE64_STANDARD};
use filecoin_proofs::*;
use rand::{rngs::StdRng, RngCore, SeedableRng};
use serde_json::json;
use storage_proofs_core::{api_version::ApiFeature, sector::SectorId};

use crate::request::{porep_config, post_config, prover_id, Kind, Request};

type Tree = SectorShape2KiB;

const MINER: u64 = 1000;
const PROVER_ID: [u8; 32] = prover_id(MINER);
const TICKET: [u8; 32] = [1; 32];
const SEED: [u8; 32] = [2; 32];
const RANDOMNESS: [u8; 32] = [3; 32];

struct Sector {
    id: SectorId,
    replica: PathBuf,
    cache: PathBuf,
    comm_r: Commitment,
}

fn text(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

fn save(folder: &Path, name: &str, request: Request) -> Result<()> {
    let request = Request { miner_id: MINER, ..request };
    Ok(fs::write(folder.join(name).with_extension("json"), serde_json::to_vec(&request)?)?)
}

/// A folder with a piece of seeded data, a blank replica and an empty cache.
fn stage(folder: &Path, seed: u64) -> Result<([PathBuf; 3], [PieceInfo; 1])> {
    let [staged, replica, cache] =
        ["staged", "replica", "cache"].map(|name| folder.join(format!("sectors/{seed}/{name}")));
    fs::create_dir_all(&cache)?;
    fs::write(&replica, [0; 2048])?;
    let mut data = [0; 2032];
    StdRng::seed_from_u64(seed).fill_bytes(&mut data);
    let (piece, _) = add_piece(&data[..], File::create(&staged)?, UnpaddedBytesAmount(2032), &[])?;
    Ok(([staged, replica, cache], [piece]))
}

fn seal(folder: &Path, name: &str, registered_proof: u64, variant: &str) -> Result<Sector> {
    let config = porep_config(registered_proof);
    let number = 100 + registered_proof;
    let id = SectorId::from(number);
    let ([staged, replica, cache], pieces) = stage(folder, number)?;
    let labels =
        seal_pre_commit_phase1::<_, _, _, Tree>(&config, &cache, &staged, &replica, PROVER_ID, id, TICKET, &pieces)?;
    let sealed = seal_pre_commit_phase2(&config, labels, &cache, &replica)?;
    if config.feature_enabled(ApiFeature::SyntheticPoRep) {
        generate_synth_proofs::<_, Tree>(&config, &cache, &replica, PROVER_ID, id, TICKET, sealed.clone(), &pieces)?;
    }
    let output =
        seal_commit_phase1::<_, Tree>(&config, &cache, &replica, PROVER_ID, id, TICKET, SEED, sealed, &pieces)?;

    // filecoin-proofs-api adds the proof's name, and wraps the list in its size.
    let mut phase1 = serde_json::to_value(&output)?;
    phase1["registered_proof"] = json!(format!("StackedDrg2KiB{variant}"));
    phase1["vanilla_proofs"] = json!({ "StackedDrg2KiBV1": phase1["vanilla_proofs"].take() });
    let envelope = json!({ "SectorNum": number, "Phase1Out": text(phase1.to_string()), "SectorSize": 2048 });
    save(folder, name, Request { registered_proof, vanilla_proof: text(envelope.to_string()), ..Request::default() })?;
    Ok(Sector { id, replica, cache, comm_r: output.comm_r })
}

fn update(folder: &Path, old: &Sector) -> Result<()> {
    let config = SectorUpdateConfig::from_porep_config(&porep_config(5));
    let ([staged, replica, cache], pieces) = stage(folder, 0)?;
    let new = encode_into::<Tree>(&config, &replica, &cache, &old.replica, &old.cache, &staged, &pieces)?;
    let (comm_r, comm_d) = (new.comm_r_new, new.comm_d_new);
    let proofs = generate_partition_proofs::<Tree>(
        config,
        old.comm_r,
        comm_r,
        comm_d,
        &old.replica,
        &old.cache,
        &replica,
        &cache,
    )?;
    let request = Request {
        proof_kind: Kind::SnapDealsUpdate,
        comm_r_old: text(old.comm_r),
        comm_r_new: text(comm_r),
        comm_d_new: text(comm_d),
        vanilla_proofs: proofs.iter().map(|proof| bincode::serialize(proof).map(text)).collect::<Result<_, _>>()?,
        ..Request::default()
    };
    save(folder, "snap", request)
}

/// One request for each partition.
fn post(folder: &Path, name: &str, proof_kind: Kind, registered_proof: u64, sectors: &[Sector]) -> Result<()> {
    let config = post_config(registered_proof);
    let ids: Vec<SectorId> = sectors.iter().map(|sector| sector.id).collect();
    let challenges = generate_fallback_sector_challenges::<Tree>(&config, &RANDOMNESS, &ids, PROVER_ID)?;
    for (partition_index, partition) in (0..).zip(sectors.chunks(config.sector_count)) {
        let mut vanilla_proofs = Vec::new();
        for sector in partition {
            let replica = PrivateReplicaInfo::<Tree>::new(sector.replica.clone(), sector.comm_r, sector.cache.clone())?;
            let proof = generate_single_vanilla_proof(&config, sector.id, &replica, &challenges[&sector.id])?;
            vanilla_proofs.push(text(bincode::serialize(&proof)?));
        }
        let randomness = text(RANDOMNESS);
        let request =
            Request { proof_kind, registered_proof, partition_index, randomness, vanilla_proofs, ..Request::default() };
        save(folder, &format!("{name}-{partition_index}"), request)?;
    }
    Ok(())
}

pub fn write_requests(folder: &Path) -> Result<()> {
    let sectors = [
        seal(folder, "porep", 5, "V1_1")?,
        seal(folder, "porep-synthetic", 10, "V1_1_Feat_SyntheticPoRep")?,
        seal(folder, "porep-non-interactive", 15, "V1_2_Feat_NonInteractivePoRep")?,
    ];
    update(folder, &sectors[0])?;
    post(folder, "winning", Kind::WinningPost, 0, &sectors[..1])?;
    post(folder, "wpost-v1", Kind::WindowPostPartition, 5, &sectors)?;
    post(folder, "wpost", Kind::WindowPostPartition, 10, &sectors)?;
    Ok(fs::remove_dir_all(folder.join("sectors"))?)
}
