// What is kept of the objects that describe devices: DRA's, and Koordinator's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"
#include "model/resources.h"

namespace xpuview {

// What a pool has of something that its devices compete for, or what one device takes of it.
struct CounterSet {
  std::string name;
  Resources counters;
  bool operator==(const CounterSet&) const = default;
};

// Not always a card: it may be a part of one, or one of several ways to use it.
struct Device {
  std::string name;
  std::string node_name;  // Set only where it is not the slice's.
  StringMap attributes;   // As text, and without their domain. Only those that a scheme reads.
  Resources capacity;     // Without their domain.
  std::vector<CounterSet> consumes;
  std::vector<Taint> taints;
  bool shareable = false;  // Several claims may each take a part of its capacity.
  bool operator==(const Device&) const = default;
};

// A DRA driver's announcement of some devices of one pool.
struct ResourceSlice {
  Meta meta;
  std::string driver;
  std::string node_name;  // Empty unless the devices belong to one node.
  std::string pool;
  std::int64_t generation = 0;
  std::int64_t slice_count = 0;
  std::vector<CounterSet> counter_sets;
  std::vector<Device> devices;
  bool operator==(const ResourceSlice&) const = default;
};

struct DeviceRequest {
  std::string class_name;             // Of the first alternative, if there are several.
  std::optional<std::int64_t> count;  // Absent for all the devices of a node.
  bool admin_access = false;
  bool in_part = false;   // It asks for some of each device's capacity.
  bool narrowed = false;  // By selectors or constraints; or it tolerates taints.
  bool has_alternatives = false;
  bool operator==(const DeviceRequest&) const = default;
};

// One device given to a claim.
struct Allocation {
  std::string driver;
  std::string pool;
  std::string device;
  bool admin_access = false;  // For monitoring, which occupies nothing.
  Resources consumed;         // Of a shareable device's capacity.
  bool operator==(const Allocation&) const = default;
};

struct PodReference {
  std::string name;
  std::string uid;
  bool operator==(const PodReference&) const = default;
};

struct ResourceClaim {
  Meta meta;
  std::vector<DeviceRequest> requests;
  std::vector<Allocation> allocations;  // Empty while it waits.
  std::string node_name;                // If the allocation can be used on one node alone.
  std::vector<PodReference> reserved_for;
  bool operator==(const ResourceClaim&) const = default;
};

struct DeviceClass {
  Meta meta;
  std::string driver;             // If its selectors name one.
  std::string extended_resource;  // The limit that it serves.
  bool in_part = false;           // Its selectors name partitions.
  bool narrowed = false;          // They test more than the driver and the type.
  bool operator==(const DeviceClass&) const = default;
};

// Taints the devices that it selects. A name that is empty selects all.
struct DeviceTaintRule {
  Meta meta;
  bool has_selector = false;  // Without one, it selects nothing.
  bool narrowed = false;      // It may select fewer than the names say.
  std::string driver;
  std::string pool;
  std::string device;
  Taint taint;
  bool operator==(const DeviceTaintRule&) const = default;
};

// Koordinator's `Device`, which is named after its node.
struct Inventory {
  struct Gpu {
    std::string uuid;
    std::int64_t minor = 0;
    bool healthy = false;
    Resources resources;
    bool operator==(const Gpu&) const = default;
  };
  Meta meta;
  std::vector<Gpu> gpus;
  bool operator==(const Inventory&) const = default;
};

}  // namespace xpuview
