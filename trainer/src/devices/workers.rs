//! Independent jobs, spread over several devices.

use std::sync::Mutex;
use std::thread;

use anyhow::Result;

use super::Device;

/// At least one. A device that is listed twice takes two jobs at a time.
pub struct Workers(pub Vec<Device>);

impl Workers {
    pub fn first(&self) -> &Device {
        &self.0[0]
    }

    /// Each device takes the next job when it is free, and the results keep the jobs' order. After
    /// a failure, the jobs under way finish and no others start.
    pub fn share_out<J: Send, T: Send>(
        &self,
        jobs: impl IntoIterator<Item = J>,
        work: impl AsyncFn(J, &Device) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let waiting = Mutex::new(Vec::from_iter(jobs.into_iter().enumerate()).into_iter());
        let next = || waiting.lock().expect("nothing panics under the lock").next();
        let serve = |device| {
            let results = std::iter::from_fn(next)
                .map(|(index, job)| Ok((index, pollster::block_on(work(job, device))?)));
            results.collect::<Result<Vec<_>>>().inspect_err(|_| while next().is_some() {})
        };
        let shares = thread::scope(|scope| {
            let threads = Vec::from_iter(self.0.iter().map(|device| scope.spawn(|| serve(device))));
            let join = |thread: thread::ScopedJoinHandle<_>| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads.into_iter().map(join).collect::<Result<Vec<_>>>()
        })?;
        let mut results = Vec::from_iter(shares.into_iter().flatten());
        results.sort_by_key(|&(index, _)| index);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}
