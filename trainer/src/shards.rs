//! One command's jobs, dealt out to several machines that share a folder.

use anyhow::{Result, ensure};
use clap::value_parser;

#[derive(clap::Args)]
pub struct Shards {
    /// Do the Ith of N shares of the work
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,

    /// Gather the work of N shards, or name those that have not finished. It trains nothing
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = value_parser!(u16).range(1..))]
    merge: Option<u16>,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers = text.split_once('/').and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
    numbers.filter(|(i, n)| (1..=*n).contains(i)).ok_or("use I/N with I from 1 to N, such as 2/4")
}

impl Shards {
    /// This run's share of `jobs`. A merge gets them all, and only if all are done.
    pub fn select<J>(&self, jobs: Vec<J>, is_done: impl Fn(&J) -> bool) -> Result<Vec<J>> {
        if let Some(count) = self.merge.map(usize::from) {
            let lags = |&shard: &usize| !jobs.iter().skip(shard - 1).step_by(count).all(&is_done);
            let missing = Vec::from_iter((1..=count).filter(lags).map(|shard| shard.to_string()));
            ensure!(
                missing.is_empty(),
                "Of {count} shards, these have not finished: {}. Run them, and merge again.",
                missing.join(",")
            );
        }
        let (share, shares) = self.shard.unwrap_or((1, 1));
        Ok(jobs.into_iter().skip(share - 1).step_by(shares).collect())
    }

    pub fn is_shard(&self) -> bool {
        self.shard.is_some()
    }

    pub fn is_merge(&self) -> bool {
        self.merge.is_some()
    }

    /// For the names of files that each shard writes.
    pub fn suffix(&self) -> String {
        self.shard.map_or_else(String::new, |(i, n)| format!("-{i}-of-{n}"))
    }
}
