//! `doctor`: which devices there are, and whether they compute what the CPU does.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Result, ensure};
use cipherlens_core::neuralcpa::Model;
use cipherlens_core::{VERSION, selfcheck};
use serde::Serialize;
use serde_json::json;

use crate::context::Context;
use crate::devices::{self, Choice, Device, WithGradients, Workload};
use crate::output::columns;

#[derive(Serialize)]
struct Finding {
    device: String,
    status: Status,
    detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Reference,
    Agrees,
    Failed,
    Absent,
}

pub async fn run(context: &Context) -> Result<()> {
    let cpu = Device::cpu();
    let reference = selfcheck::answers::<WithGradients>(&cpu.tensors, &cpu.processor).await?;
    let mut findings =
        vec![Finding { device: cpu.id, status: Status::Reference, detail: cpu.description }];
    let probes = match context.choice()? {
        Choice::Auto => {
            vec![("cuda", devices::probe_cuda()), ("wgpu", devices::probe_wgpu().await)]
        }
        Choice::Cpu => Vec::new(),
        _ => vec![("", Ok(vec![context.device(Workload::Heavy).await?]))],
    };
    for (kind, probe) in probes {
        match probe {
            Ok(devices) => {
                findings.extend(devices.iter().map(|device| examine(device, &reference)))
            }
            Err(detail) => {
                findings.push(Finding { device: kind.to_owned(), status: Status::Absent, detail })
            }
        }
    }

    let auto = Choice::Auto.open(Workload::Heavy).await?.id;
    let rows =
        findings.iter().map(|f| [f.device.clone(), format!("{:?}", f.status), f.detail.clone()]);
    context.print_either(
        &json!({ "devices": findings, "auto": auto, "version": VERSION }),
        format_args!("{}--device auto trains on {auto}.\n", columns(rows)),
    )?;
    ensure!(
        findings.iter().all(|finding| finding.status != Status::Failed),
        "A device failed its check. Update its driver, or use --device cpu."
    );
    Ok(())
}

fn examine(device: &Device, reference: &[f32]) -> Finding {
    // A broken driver makes burn panic, and the other devices still deserve their turn.
    let check = AssertUnwindSafe(|| pollster::block_on(check(device, reference)));
    let (status, problem) = match catch_unwind(check) {
        Ok(Ok(())) => (Status::Agrees, String::new()),
        Ok(Err(error)) => (Status::Failed, format!(": {error}")),
        Err(_) => (Status::Failed, ": it crashed".to_owned()),
    };
    Finding { device: device.id.clone(), status, detail: device.description.clone() + &problem }
}

async fn check(device: &Device, reference: &[f32]) -> Result<()> {
    for model in Model::ALL {
        let deviations = selfcheck::deviations(model, &device.processor).await?;
        ensure!(
            deviations
                .iter()
                .zip(selfcheck::LARGEST_DEVIATIONS)
                .all(|(&found, most)| found <= most),
            "the logits and gradients of {} are off by shares of {deviations:?}",
            model.id()
        );
    }
    let answers = selfcheck::answers::<WithGradients>(&device.tensors, &device.processor).await?;
    ensure!(selfcheck::agree(&answers, reference), "it gave {answers:?}, not {reference:?}");
    Ok(())
}
