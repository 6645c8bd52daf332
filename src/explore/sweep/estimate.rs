//! Rates and means, with their 95% confidence intervals.

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959964;
/// That of Student's t distribution, for 1 to 30 degrees of freedom.
const T: [f64; 30] = [
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160,
    2.145, 2.131, 2.120, 2.110, 2.101, 2.093, 2.086, 2.080, 2.074, 2.069, 2.064, 2.060, 2.056,
    2.052, 2.048, 2.045, 2.042,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// One number alone has none.
    pub interval: Option<[f64; 2]>,
}

impl Estimate {
    /// Of samples that are each 0 or 1, with Wilson's score interval.
    pub fn of_rate(samples: &[f64]) -> Option<Self> {
        let count = samples.len() as f64;
        let rate = mean(samples)?;
        let scale = 1.0 + Z * Z / count;
        let centre = (rate + Z * Z / (2.0 * count)) / scale;
        let margin =
            Z * (rate * (1.0 - rate) / count + Z * Z / (4.0 * count * count)).sqrt() / scale;
        let low = if rate == 0.0 { 0.0 } else { centre - margin };
        let high = if rate == 1.0 { 1.0 } else { centre + margin };
        Some(Self { mean: rate, interval: Some([low, high]) })
    }

    /// With Student's t interval.
    pub fn of_mean(samples: &[f64]) -> Option<Self> {
        let count = samples.len() as f64;
        let mean = mean(samples)?;
        let interval = (samples.len() > 1).then(|| {
            let squares: f64 = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
            let margin = t_quantile(samples.len() - 1) * (squares / (count - 1.0) / count).sqrt();
            [mean - margin, mean + margin]
        });
        Some(Self { mean, interval })
    }
}

fn mean(samples: &[f64]) -> Option<f64> {
    (!samples.is_empty()).then(|| samples.iter().sum::<f64>() / samples.len() as f64)
}

/// Beyond the table it is the first terms of the Cornish-Fisher expansion, which are good to three decimals.
fn t_quantile(freedom: usize) -> f64 {
    let degrees = freedom as f64;
    T.get(freedom - 1).copied().unwrap_or(Z + 2.3723 / degrees + 2.8225 / (degrees * degrees))
}
