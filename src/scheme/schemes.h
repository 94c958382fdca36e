// The schemes, one file each. A Count function adds the pools that it recognises and claims their
// resources, so that no later scheme counts the same cards again.
#pragma once

#include <string_view>

#include "scheme/tally.h"

namespace xpuview::scheme {

void CountGpuShare(Tally& tally);
bool IsGpuShareAnnotation(std::string_view key);

void CountTopology(Tally& tally);
bool IsTopologyAnnotation(std::string_view key);

void CountHami(Tally& tally);
bool IsHamiAnnotation(std::string_view key);
std::string_view HamiReservedNode(const Pod& pod);

void CountMig(Tally& tally);
bool IsMigResource(std::string_view name);

void CountReplicas(Tally& tally);
// How many pods may share one device, from the labels under `prefix` (`nvidia.com/gpu`); 1 if none.
std::int64_t ReplicasOf(const Node& node, std::string_view prefix);

void CountAscend(Tally& tally);
bool IsAscendResource(std::string_view name);

void CountWhole(Tally& tally);
bool IsWholeResource(std::string_view name);
std::vector<std::string_view> WholeVendors();

// Sharing that we recognise but cannot turn into cards. The first runs before the schemes that
// would mistake its units for cards, and the second last.
void ClaimUncountedUnits(Tally& tally);
void MarkUncountedShares(Tally& tally);
bool MayUseDra(const Tally& tally);
bool IsUncountedResource(std::string_view name);
bool IsUncountedPod(const Pod& pod);
bool IsUncountedAnnotation(std::string_view key);

// For a node in which no scheme has found anything.
void MarkSilentCards(Tally& tally);

}  // namespace xpuview::scheme
