/* Frames and grain along the axes. A limb's section is the part of its host's section on the side
 * where it leaves, so the grain runs unbroken from the trunk into the limb's underside. */
#include "strands/parts.h"

static double distance(const sw_sample *a, const sw_sample *b) {
    return sw_length(sw_sub(a->centre, b->centre));
}

/* By local search from `start`. */
static int32_t nearest_sample(const sw_frames *frames, int32_t limb, int32_t start,
                              const sw_sample *to) {
    const int32_t *offsets = frames->input->axes.offsets;
    const sw_sample *samples = frames->samples;
    for (int32_t step = -1; step <= 1; step += 2) {
        while (start + step >= offsets[limb] && start + step < offsets[limb + 1] &&
               distance(&samples[start + step], to) < distance(&samples[start], to)) {
            start += step;
        }
    }
    return start;
}

static sw_fork find_fork(const sw_frames *frames, int32_t limb) {
    const sw_axes *axes = &frames->input->axes;
    const sw_sample *samples = frames->samples;
    int32_t first = axes->offsets[limb], last = axes->offsets[limb + 1] - 1;
    if (axes->hosts[limb] < 0) {
        return (sw_fork){-1, first, -1, .sign = 1, .trunk_radius = samples[first].radius};
    }
    sw_fork fork = {sw_run_of(axes->offsets, axes->count, axes->hosts[limb]), first,
                    axes->hosts[limb]};
    do {
        fork.beside = nearest_sample(frames, fork.host, fork.beside, &samples[++fork.exit]);
    } while (fork.exit < last &&
             distance(&samples[fork.exit], &samples[fork.beside]) < samples[fork.beside].radius);
    const sw_sample *host = &samples[fork.beside];
    sw_vec out = sw_sub(samples[fork.exit].centre, host->centre);
    sw_vec outward = {sw_dot(out, host->across), sw_dot(out, host->other), 0};
    sw_vec leaving = sw_unit_or(sw_sub(samples[first + 1].centre, samples[first].centre), out);
    fork.outward = sw_unit_or(outward, (sw_vec){1, 0, 0});
    fork.sign = sw_dot(leaving, samples[axes->hosts[limb]].along) < -0.6 ? -1 : 1;
    fork.trunk_radius = frames->forks[fork.host].trunk_radius;
    return fork;
}

/* Turned by the least rotation from the frame before, and then about the axis. */
static void transport(sw_sample *own, const sw_sample *before, double turn) {
    sw_vec halfway = sw_unit_or(sw_add(before->along, own->along), own->along);
    sw_vec across = sw_advance(before->across, halfway, -2 * sw_dot(before->across, halfway));
    across = sw_perpendicular(across, own->along);
    own->across = sw_unit_or(sw_advance(across, sw_cross(own->along, across), turn), across);
    own->other = sw_cross(own->along, own->across);
}

static void set_frames(sw_frames *frames, int32_t limb) {
    const sw_axes *axes = &frames->input->axes;
    sw_sample *samples = frames->samples;
    int32_t first = axes->offsets[limb], last = axes->offsets[limb + 1] - 1;
    double sign = frames->forks[limb].sign;
    const sw_sample upright = {.along = {0, 0, 1}, .across = {1, 0, 0}};
    const sw_sample *before = axes->hosts[limb] < 0 ? &upright : &samples[axes->hosts[limb]];
    for (int32_t i = first; i <= last; before = &samples[i++]) {
        sw_sample *own = &samples[i];
        sw_vec chord = sw_sub(samples[i + (i < last)].centre, samples[i - (i > first)].centre);
        own->along = sw_unit_or(sw_scale(chord, sign), before->along);
        double step = i > first ? own->arc - before->arc : 0;
        transport(own, before, sign * frames->input->twist * step / fmax(own->radius, 3));
    }
}

/* Within its host, a root has the host's own grain, since it rises out of that at a flat angle. */
static void set_root_grain(sw_frames *frames, int32_t limb) {
    const sw_fork *fork = &frames->forks[limb];
    sw_sample *samples = frames->samples;
    int32_t beside = frames->input->axes.hosts[limb];
    for (int32_t i = frames->input->axes.offsets[limb]; i < frames->input->axes.offsets[limb + 1];
         i++) {
        sw_sample *own = &samples[i];
        if (i > fork->exit) {
            own->grain = sw_advance(own[-1].grain, (sw_vec){0, 0, -1}, own->arc - own[-1].arc);
        } else {
            beside = nearest_sample(frames, fork->host, beside, own);
            own->grain = sw_grain_at(&samples[beside], own->centre);
            transport(own, &samples[beside], 0);
        }
    }
    for (int32_t i = fork->exit + 1; i < frames->input->axes.offsets[limb + 1]; i++) {
        transport(&samples[i], &samples[i - 1], 0);
    }
}

static void set_grain(sw_frames *frames, int32_t limb) {
    const sw_axes *axes = &frames->input->axes;
    const sw_fork *fork = &frames->forks[limb];
    sw_sample *samples = frames->samples;
    const sw_sample *exit = &samples[fork->exit];
    sw_vec at_fork = {0, 0, 0}, at_exit = at_fork;
    if (fork->host >= 0) {
        const sw_sample *host = &samples[fork->beside];
        at_fork = samples[axes->hosts[limb]].grain;
        at_exit = sw_advance(host->grain, fork->outward, fmax(host->radius - exit->radius, 0));
        at_exit.z += sw_dot(sw_sub(exit->centre, host->centre), host->along);
    }
    for (int32_t i = axes->offsets[limb]; i < axes->offsets[limb + 1]; i++) {
        double beyond = samples[i].arc - exit->arc;
        samples[i].grain = beyond >= 0
                               ? sw_advance(at_exit, (sw_vec){0, 0, 1}, beyond)
                               : sw_advance(at_exit, sw_sub(at_exit, at_fork), beyond / exit->arc);
    }
}

void sw_frame_axes(sw_frames *frames) {
    const sw_axes *axes = &frames->input->axes;
    for (int32_t limb = 0; limb < axes->count; limb++) {
        for (int32_t i = axes->offsets[limb]; i < axes->offsets[limb + 1]; i++) {
            sw_sample *own = &frames->samples[i];
            own->centre = sw_load(axes->positions, (size_t)i);
            own->radius = axes->radii[i];
            own->arc = i > axes->offsets[limb] ? own[-1].arc + distance(own, own - 1) : 0;
        }
        frames->forks[limb] = find_fork(frames, limb);
        set_frames(frames, limb);
        (frames->forks[limb].sign < 0 ? set_root_grain : set_grain)(frames, limb);
    }
}
