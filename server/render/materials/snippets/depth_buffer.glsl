// The depth along the view axis that a depth buffer's value stands for, or 0 for nothing. `planes` has the near
// one, the far one, and whether there is no perspective. Filament's depth is reversed.
float depthOfBuffer(float z, vec3 planes) {
    float range = planes.y - planes.x;
    return z <= 0.0 ? 0.0 : planes.z > 0.0 ? planes.y - z * range : planes.x * planes.y / (planes.x + z * range);
}
