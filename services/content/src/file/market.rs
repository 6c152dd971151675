//! The rules of the auction house.

use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Market {
    pub fee_percent: Percent,
    pub bid_step_percent: Percent,
    pub listing_seconds: ListingSeconds,
    pub extension_seconds: u16,
    pub mail_sellers: bool,
}

impl Default for Market {
    fn default() -> Self {
        Self {
            fee_percent: Percent(0),
            bid_step_percent: Percent(500),
            listing_seconds: ListingSeconds(48 * 3600),
            extension_seconds: 60,
            mail_sellers: false,
        }
    }
}

/// Kept in hundredths of a percent.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(u16);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(percent: f64) -> Result<Self, Self::Error> {
        let hundredths = (percent * 100.0).round();
        let is_valid = (0.0..=100.0).contains(&percent) && hundredths / 100.0 == percent;
        is_valid
            .then_some(Self(hundredths as u16))
            .ok_or("a percentage runs from 0 to 100, with up to two decimals")
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32")]
pub struct ListingSeconds(u32);

impl TryFrom<u32> for ListingSeconds {
    type Error = &'static str;

    fn try_from(seconds: u32) -> Result<Self, Self::Error> {
        let is_valid = (1..=30 * 86_400).contains(&seconds);
        is_valid.then_some(Self(seconds)).ok_or("a listing lasts from 1 to 2592000 seconds, which is 30 days")
    }
}
