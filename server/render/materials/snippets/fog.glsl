// The x of a FrameFog at a point. replica/frame_fog.h gives the terms.
float light_fogAmount(vec3 point) {
    vec4 shape = materialParams.fogShape;
    // The mean of an exponential along the ray, in a form that neither overflows nor cancels.
    float rise = shape.w * (materialParams.zUp ? point.z : point.y);
    float range = abs(rise);
    float mean = range < 0.01 ? 1.0 - range / 2.0 : (1.0 - exp(-range)) / range;
    float weight = exp(min(shape.z + max(-rise, 0.0), 40.0)) * mean;
    return clamp((length(point) * weight - shape.x) * shape.y, 0.0, 100.0);
}

// The optical depth that gives the share below.
float light_fogDepth(vec3 point) {
    float x = light_fogAmount(point);
    float mode = materialParams.fogColor.w;
    return mode == 0.0 ? -log(max(1.0 - x, 1e-5)) : min(x * (mode == 1.0 ? 1.0 : x), 100.0);
}

// The share of fog between the camera and a point.
float fogShare(vec3 point) {
#if @FOG@
    float x = light_fogAmount(point);
    float mode = materialParams.fogColor.w;
    return mode == 0.0 ? min(x, 1.0) : 1.0 - exp(-x * (mode == 1.0 ? 1.0 : x));
#else
    return 0.0;
#endif
}
