//! Between longitude and latitude, and the metres of a geographic map.

use glam::{DVec2, DVec3};

/// WGS 84.
const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const SQUASH: f64 = 1.0 - FLATTENING;

/// The plane that touches the WGS 84 ellipsoid at a level's centre, with x east and y north, in
/// metres. Lengths are right to a millionth within 9 km of the centre, and to a thousandth within
/// 280 km.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    centre: DVec2,
    origin: DVec3,
    east: DVec3,
    north: DVec3,
}

fn up_at(lonlat: DVec2) -> DVec3 {
    let [(sin_lon, cos_lon), (sin_lat, cos_lat)] = lonlat.to_array().map(|angle| libm::sincos(angle.to_radians()));
    DVec3::new(cos_lat * cos_lon, cos_lat * sin_lon, sin_lat)
}

/// The point of the ellipsoid whose normal is `up`.
fn surface(up: DVec3) -> DVec3 {
    let stretched = up.with_z(up.z * SQUASH);
    stretched.with_z(stretched.z * SQUASH) * (EQUATORIAL_RADIUS / stretched.length())
}

fn is_lonlat(point: DVec2) -> bool {
    point.x.abs() <= 360.0 && point.y.abs() <= 90.0
}

impl Projection {
    /// The plane at a longitude and latitude in degrees, if they are in range.
    pub fn centred_on(lonlat: impl Into<DVec2>) -> Option<Self> {
        let centre = Some(lonlat.into()).filter(|&centre| is_lonlat(centre))?;
        let (up, (sin_lon, cos_lon)) = (up_at(centre), libm::sincos(centre.x.to_radians()));
        let east = DVec3::new(-sin_lon, cos_lon, 0.0);
        Some(Self { centre, origin: surface(up), east, north: up.cross(east) })
    }

    /// The longitude and latitude of the map's origin.
    pub fn centre(&self) -> DVec2 {
        self.centre
    }

    /// Where a longitude and latitude is on the map. There is no answer if it is out of range, or
    /// on the far side of the Earth.
    pub fn to_map(&self, lonlat: impl Into<DVec2>) -> Option<DVec2> {
        let lonlat = lonlat.into();
        let up = up_at(lonlat);
        let offset = surface(up) - self.origin;
        (is_lonlat(lonlat) && up.dot(self.east.cross(self.north)) > 0.0)
            .then(|| DVec2::new(offset.dot(self.east), offset.dot(self.north)))
    }

    /// The longitude and latitude of a point of the map.
    pub fn to_lonlat(&self, point: impl Into<DVec2>) -> DVec2 {
        let point = point.into();
        // Drop the point onto the ellipsoid, in a space where that is a sphere.
        let round = |at: DVec3| at.with_z(at.z / SQUASH);
        let offset = round(self.east * point.x + self.north * point.y);
        let (start, up) = (round(self.origin) + offset, round(self.east.cross(self.north)));
        let (half_slope, excess) = (start.dot(up), offset.length_squared());
        let drop = excess / (half_slope + (half_slope * half_slope - up.length_squared() * excess).max(0.0).sqrt());
        let normal = round(start - up * drop);
        let (lon, lat) = (libm::atan2(normal.y, normal.x), libm::atan2(normal.z, normal.truncate().length()));
        DVec2::new(lon.to_degrees(), lat.to_degrees())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_degree_has_its_published_length() {
        // At 60° north, a degree is 111,412 m of latitude and 55,800 m of longitude.
        let projection = Projection::centred_on([25.0, 60.0]).unwrap();
        assert!((projection.to_map([25.0, 60.001]).unwrap().y - 111.412).abs() < 1e-3);
        assert!((projection.to_map([25.001, 60.0]).unwrap().x - 55.800).abs() < 1e-3);
        assert_eq!(projection.to_map([-155.0, -60.0]), None);
    }

    #[test]
    fn a_point_comes_back_to_a_micrometre() {
        for centre in [[0.0, 0.0], [179.99, -17.0], [-70.0, 89.9]] {
            let projection = Projection::centred_on(centre).unwrap();
            for point in [DVec2::ZERO, DVec2::new(3.0, -4.0), DVec2::new(200e3, 150e3)] {
                assert!(projection.to_map(projection.to_lonlat(point)).unwrap().distance(point) < 1e-6);
            }
        }
    }
}
