use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow};

/// The end of every message about a machine that cannot draw.
pub const COMMANDS_WITHOUT_GPU: &str =
    "`bspwalk info`, `build`, `check`, `query`, `replay`, `sweep` and `verify` need no display and no GPU";

/// A wgpu device, and the first error that it has reported.
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    first_error: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Tries Vulkan, DX12 and Metal, and then GL. `WGPU_BACKEND` narrows the choice.
    pub async fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface<'_>>) -> Result<Self> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = instance.request_adapter(&options).await.map_err(|error| {
            log::debug!("{error}");
            no_adapter()
        })?;
        let info = adapter.get_info();
        log::info!("drawing with {} on {}", info.name, info.backend);
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .with_context(|| format!("{} cannot be used; update its driver. {COMMANDS_WITHOUT_GPU}", info.name))?;

        // By default wgpu panics on an error. Keep the first error instead, for `check` to report.
        let first_error = Arc::new(OnceLock::new());
        let [on_error, on_loss] = [&first_error; 2].map(Arc::clone);
        device.on_uncaptured_error(Arc::new(move |error| _ = on_error.set(describe(&error))));
        device.set_device_lost_callback(move |_, message| _ = on_loss.set(format!("the device was lost: {message}")));
        Ok(Self { adapter, device, queue, first_error })
    }

    /// Makes [`check`](Self::check) fail, for a failure that wgpu may not have reported.
    pub fn report(&self, message: &str) {
        self.first_error.get_or_init(|| message.into());
    }

    /// Fails with the first error that the device has had.
    pub fn check(&self) -> Result<()> {
        self.first_error.get().map_or(Ok(()), |message| Err(anyhow!("the GPU failed: {message}")))
    }

    /// Waits for all that has been submitted.
    pub fn wait(&self) -> Result<()> {
        // Waiting on a device that is lost would panic.
        self.check()?;
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.check()
    }

    pub fn max_texture_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }
}

fn describe(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => {
            "it has run out of memory; close other programs, or use a smaller window or level".into()
        }
        _ => error.to_string().split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

pub fn no_adapter() -> anyhow::Error {
    anyhow!(
        "no graphics adapter was found. Install your GPU's driver or, on Debian or Ubuntu, the software one: \
         `apt install mesa-vulkan-drivers libvulkan1`. {COMMANDS_WITHOUT_GPU}"
    )
}
