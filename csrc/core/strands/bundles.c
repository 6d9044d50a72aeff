/* Leads strands of equal area up each trunk and shares them out among its limbs. A solid core under
 * them closes the gaps, and is all that there is of a limb too thin for strands. */
#include "base/random.h"
#include "strands/parts.h"

enum { TRUNK_STRANDS = 120, RELAXATIONS = 3, SMOOTHINGS = 3 };

/* In trunk radii: a little more than an equal share of the section, so that strands overlap. */
#define STRAND_RADIUS 0.105

typedef struct {
    sw_vec at;
    double radius, blend;
    int32_t previous;
    bool is_end;
} path_point;

typedef struct {
    sw_vec place; /* in the section, as a unit disc */
    int32_t last; /* its path's last point, or -1 */
} strand;

typedef struct {
    strand *strands;
    int32_t count;
} bundle;

typedef struct {
    const sw_frames *frames;
    bundle *bundles;                       /* by limb */
    int32_t *first_leaving, *next_leaving; /* limbs, by the sample where their strands leave */
    path_point *points;
    size_t count, capacity;
} tracer;

static bool add_piece(sw_pieces *pieces, sw_capsule capsule) {
    sw_piece *items =
        sw_reserve(pieces->items, &pieces->capacity, pieces->count + 1, sizeof *items);
    if (items) {
        pieces->items = items;
        items[pieces->count++] = (sw_piece){capsule, pieces->strands};
    }
    return items != NULL;
}

/* Value noise from -1 to 1. */
static double noise_at(sw_vec at, uint64_t seed) {
    sw_vec low = {floor(at.x), floor(at.y), floor(at.z)};
    double total = 0;
    for (int corner = 0; corner < 8; corner++) {
        uint64_t key = seed;
        double weight = 1;
        for (int axis = 0; axis < 3; axis++) {
            int side = corner >> axis & 1;
            double share = sw_ease(sw_component(sw_sub(at, low), axis), 0, 1);
            weight *= side ? share : 1 - share;
            key = sw_hash(key, (uint64_t)((int64_t)sw_component(low, axis) + side));
        }
        total += weight * ((double)(key >> 40) * 0x1p-23 - 1);
    }
    return total;
}

/* 0 on wood too thin to show strands, and 1 on thick wood. */
static double fluting(const sw_fork *fork, double radius) {
    return sw_ease(radius / (STRAND_RADIUS * fork->trunk_radius), 1.2, 3.5) *
           sw_ease(radius, 1.5, 3);
}

static int32_t strands_for(const sw_fork *fork, double radius) {
    double share = fmin(radius / fork->trunk_radius, 1);
    return fluting(fork, radius) > 0 ? (int32_t)(TRUNK_STRANDS * share * share + 1) : 0;
}

static bool add_core(const sw_frames *frames, int32_t limb, sw_pieces *pieces) {
    const sw_fork *fork = &frames->forks[limb];
    const int32_t *offsets = frames->input->axes.offsets;
    const sw_sample *exit = &frames->samples[fork->exit];
    sw_capsule capsule = {0};
    for (int32_t i = offsets[limb]; i < offsets[limb + 1]; i++) {
        const sw_sample *own = &frames->samples[i];
        double radius = own->radius;
        radius *= 1 - (0.03 + 0.2 * frames->input->flutes) * fluting(fork, radius);
        if (fork->host >= 0 && fork->sign > 0) { /* a collar, where the host is much thicker */
            double slimness =
                1 - sw_ease(exit->radius / frames->samples[fork->beside].radius, 0.4, 0.8);
            radius *=
                1 + 0.2 * slimness * (1 - sw_ease((own->arc - exit->arc) / exit->radius, 0, 2));
        }
        sw_store(capsule.start, 0, sw_load(capsule.end, 0));
        sw_store(capsule.end, 0, own->centre);
        capsule.radii[0] = capsule.radii[1];
        /* The contour cuts corners, which thins a slim limb by about this much. */
        capsule.radii[1] = (float)(radius + 0.24 / fmax(radius, 1));
        capsule.blend = (float)fmin(0.9 * own->radius + 0.3, 4.5);
        if (i > offsets[limb] && !add_piece(pieces, capsule)) {
            return false;
        }
    }
    pieces->strands++;
    return true;
}

/* Pushes the strands apart, within the disc. */
static void relax(bundle *own) {
    double spacing = 2.1 / sqrt(own->count);
    for (int32_t i = 0; i < own->count; i++) {
        sw_vec *place = &own->strands[i].place;
        for (int32_t j = 0; j < own->count; j++) {
            sw_vec apart = sw_sub(*place, own->strands[j].place);
            if (j != i && sw_dot(apart, apart) < spacing * spacing) {
                double overlap = spacing - sw_length(apart);
                *place = sw_advance(*place, sw_unit_or(apart, (sw_vec){1, 0, 0}), 0.3 * overlap);
            }
        }
        *place = sw_scale(*place, 1 / fmax(sw_length(*place), 1));
    }
}

static void fill_section(bundle *own, int32_t count) {
    sw_vec direction = {1, 0, 0};
    const double cosine = -0.7373688780783197, sine = 0.6754902942615238; /* the golden angle */
    for (own->count = 0; own->count < count; own->count++) {
        own->strands[own->count] =
            (strand){sw_scale(direction, sqrt((own->count + 0.5) / count)), -1};
        direction = (sw_vec){cosine * direction.x - sine * direction.y,
                             sine * direction.x + cosine * direction.y, 0};
    }
}

/* A limb takes the strands on its side. A root shares them, as they run on up the trunk. */
static bool hand_over(tracer *t, bundle *host, int32_t limb) {
    const sw_fork *fork = &t->frames->forks[limb];
    int32_t wanted = strands_for(fork, t->frames->samples[fork->exit].radius);
    int32_t most = fork->sign < 0 ? host->count / 4 : 2 * host->count / 3, left = host->count;
    bundle *own = &t->bundles[limb];
    own->count = wanted < most ? wanted : most;
    own->strands = sw_allocate((size_t)own->count, sizeof(strand));
    if (!own->strands) {
        return false;
    }
    sw_vec middle = {0, 0, 0};
    for (int32_t i = 0; i < own->count; i++) {
        int32_t best = 0;
        for (int32_t j = 1; j < left; j++) {
            sw_vec gain = sw_sub(host->strands[j].place, host->strands[best].place);
            best = sw_dot(gain, fork->outward) > 0 ? j : best;
        }
        own->strands[i] = host->strands[best];
        host->strands[best] = host->strands[--left];
        host->strands[left] = own->strands[i];
        own->strands[i].last = fork->sign < 0 ? -1 : own->strands[i].last;
        middle = sw_advance(middle, own->strands[i].place, 1.0 / own->count);
    }
    host->count = fork->sign < 0 ? host->count : left;
    double widest = 1e-9;
    for (int32_t i = 0; i < own->count; i++) {
        own->strands[i].place = sw_sub(own->strands[i].place, middle);
        widest = fmax(widest, sw_length(own->strands[i].place));
    }
    for (int32_t i = 0; i < own->count; i++) {
        own->strands[i].place = sw_scale(own->strands[i].place, 1 / widest);
    }
    return true;
}

/* Thin twigs take no strands, so those that a limb has outgrown end inside it. */
static void thin_out(bundle *own, int32_t wanted) {
    while (own->count > wanted + wanted / 4) {
        int32_t inmost = 0;
        for (int32_t i = 1; i < own->count; i++) {
            bool is_nearer =
                sw_length(own->strands[i].place) < sw_length(own->strands[inmost].place);
            inmost = is_nearer ? i : inmost;
        }
        own->strands[inmost] = own->strands[--own->count];
    }
}

static bool extend(tracer *t, bundle *own, const sw_fork *fork, const sw_sample *sample) {
    path_point *points =
        sw_reserve(t->points, &t->capacity, t->count + (size_t)own->count, sizeof *points);
    if (!points) {
        return false;
    }
    t->points = points;
    const sw_strand_input *input = t->frames->input;
    double shown = fluting(fork, sample->radius);
    double radius = fmin(STRAND_RADIUS * fork->trunk_radius, 0.45 * sample->radius);
    /* Fillets between neighbours add about 0.2 of a strand's radius. */
    double spread = sample->radius * (0.8 + 0.2 * shown) - 1.2 * radius;
    for (strand *each = own->strands; each < own->strands + own->count; each++) {
        /* By the bark above it, so that a cleft goes through every layer of strands. */
        sw_vec grain =
            sw_advance(sample->grain, sw_unit_or(each->place, each->place), sample->radius);
        grain = sw_scale(grain, 1 / fork->trunk_radius);
        double swell =
            noise_at((sw_vec){3.2 * grain.x, 3.2 * grain.y, 0.24 * grain.z}, input->seed) +
            0.4 * noise_at((sw_vec){6 * grain.x, 6 * grain.y, 0.6 * grain.z}, input->seed);
        swell *= 0.75 / (0.3 + fabs(swell)); /* broad folds of even depth, with narrow clefts */
        double out = spread + 0.3 * input->flutes * shown * sample->radius * swell;
        sw_vec at = sw_advance(sample->centre, sample->across, each->place.x * out);
        at = sw_advance(at, sample->other, each->place.y * out);
        points[t->count] = (path_point){at, radius, 0.85 * radius, each->last, true};
        if (each->last >= 0) {
            points[each->last].is_end = false;
        }
        each->last = (int32_t)t->count++;
    }
    return true;
}

static bool trace_limb(tracer *t, int32_t limb) {
    const sw_fork *fork = &t->frames->forks[limb];
    const sw_sample *samples = t->frames->samples;
    const int32_t *offsets = t->frames->input->axes.offsets;
    bundle *own = &t->bundles[limb];
    if (fork->host < 0) {
        own->strands = sw_allocate(TRUNK_STRANDS + 1, sizeof(strand));
        if (!own->strands) {
            return false;
        }
        fill_section(own, strands_for(fork, fork->trunk_radius));
    }
    /* Strands cut the corner from the host's surface to the limb's, which makes them flow. */
    bool is_branch = fork->host >= 0 && fork->sign > 0;
    double start = is_branch ? samples[fork->exit].arc + 0.3 * samples[fork->exit].radius : 0;
    for (int32_t i = offsets[limb]; i < offsets[limb + 1]; i++) {
        if (samples[i].arc >= start && own->count) {
            thin_out(own, strands_for(fork, samples[i < fork->exit ? fork->exit : i].radius));
            for (int pass = 0; pass < RELAXATIONS && own->count; pass++) {
                relax(own);
            }
            if (!extend(t, own, fork, &samples[i])) {
                return false;
            }
        }
        for (int32_t child = t->first_leaving[i]; child >= 0; child = t->next_leaving[child]) {
            if (!hand_over(t, own, child)) {
                return false;
            }
        }
    }
    return true;
}

static void list_leaving(tracer *t) {
    const sw_axes *axes = &t->frames->input->axes;
    const sw_sample *samples = t->frames->samples;
    for (int32_t i = 0; i < axes->offsets[axes->count]; i++) {
        t->first_leaving[i] = -1;
    }
    for (int32_t limb = axes->count - 1; limb >= 0; limb--) {
        const sw_fork *fork = &t->frames->forks[limb];
        if (fork->host >= 0) {
            int32_t at = fork->beside;
            double lead = 1.5 * samples[fork->exit].radius + 0.3 * samples[at].radius;
            while (at > axes->offsets[fork->host] &&
                   samples[fork->beside].arc - samples[at].arc < lead) {
                at--;
            }
            t->next_leaving[limb] = t->first_leaving[at];
            t->first_leaving[at] = limb;
        }
    }
}

static bool add_strand(path_point *points, int32_t end, sw_pieces *pieces) {
    for (int pass = 0; pass < SMOOTHINGS; pass++) {
        sw_vec after = points[end].at;
        for (int32_t i = points[end].previous; i >= 0 && points[i].previous >= 0;
             i = points[i].previous) {
            sw_vec own = points[i].at, sum = sw_add(after, points[points[i].previous].at);
            points[i].at = sw_advance(sw_scale(own, 0.5), sum, 0.25);
            after = own;
        }
    }
    points[end].radius *= 0.5; /* or it would end in a knob */
    for (const path_point *own = &points[end]; own->previous >= 0; own = &points[own->previous]) {
        const path_point *before = &points[own->previous];
        sw_capsule capsule = {.radii = {(float)before->radius, (float)own->radius},
                              .blend = (float)own->blend};
        sw_store(capsule.start, 0, before->at);
        sw_store(capsule.end, 0, own->at);
        /* Limbs that were pulled apart by hand may be any distance from each other. */
        bool is_near = sw_length(sw_sub(own->at, before->at)) < 2 * SW_MOST_STEP;
        if (is_near && !add_piece(pieces, capsule)) {
            return false;
        }
    }
    pieces->strands++;
    return true;
}

sw_status sw_trace_bundles(const sw_frames *frames, sw_pieces *pieces) {
    const sw_axes *axes = &frames->input->axes;
    tracer t = {frames, sw_allocate_zeroed((size_t)axes->count, sizeof(bundle)),
                sw_allocate_zeroed((size_t)axes->offsets[axes->count], sizeof(int32_t)),
                sw_allocate_zeroed((size_t)axes->count, sizeof(int32_t))};
    bool is_ok = t.bundles && t.first_leaving && t.next_leaving;
    if (is_ok) {
        list_leaving(&t);
    }
    for (int32_t limb = 0; is_ok && limb < axes->count; limb++) {
        is_ok = add_core(frames, limb, pieces) && trace_limb(&t, limb);
    }
    for (size_t i = 0; is_ok && i < t.count; i++) {
        is_ok = !t.points[i].is_end || add_strand(t.points, (int32_t)i, pieces);
    }
    for (int32_t i = 0; is_ok && i < frames->input->lump_count; i++) {
        is_ok = add_piece(pieces, frames->input->lumps[i]);
        pieces->strands++;
    }
    for (int32_t limb = 0; t.bundles && limb < axes->count; limb++) {
        free(t.bundles[limb].strands);
    }
    free(t.bundles);
    free(t.first_leaving);
    free(t.next_leaving);
    free(t.points);
    return is_ok ? SW_OK : SW_OUT_OF_MEMORY;
}
