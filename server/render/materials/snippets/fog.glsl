// The share of fog between the camera and a point. replica/frame_fog.h gives the terms.
float fogShare(vec3 point) {
#if @FOG@
    vec4 shape = materialParams.fogShape;
    // The mean of an exponential along the ray, in a form that neither overflows nor cancels.
    float rise = shape.w * (materialParams.zUp ? point.z : point.y);
    float range = abs(rise);
    float mean = range < 0.01 ? 1.0 - range / 2.0 : (1.0 - exp(-range)) / range;
    float weight = exp(min(shape.z + max(-rise, 0.0), 40.0)) * mean;
    float x = clamp((length(point) * weight - shape.x) * shape.y, 0.0, 100.0);
    float mode = materialParams.fogColor.w;
    return mode == 0.0 ? min(x, 1.0) : 1.0 - exp(-x * (mode == 1.0 ? 1.0 : x));
#else
    return 0.0;
#endif
}

// How far a surface counts as background, which a tone mapper leaves alone. It rises only in the last of the fog,
// since a blended surface can give way only to what is behind it. `fog` becomes the share of the rest.
float light_lostInFog(inout float fog) {
#if @FOG@
    float lost = materialParams.fogIsBackground * sq(sq(sq(fog)));
    fog = (fog - lost) / max(1.0 - lost, 1e-6);
    return lost;
#else
    return 0.0;
#endif
}
