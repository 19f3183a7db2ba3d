<?xml version="1.0"?>
<robot name="arm">
  <material name="steel"><color rgba="0.25 0.27 0.3 1"/></material>
  <material name="orange"><color rgba="0.95 0.45 0.1 1"/></material>
  <link name="base">
    <visual><origin xyz="0 0 0.04"/><geometry><cylinder radius="0.12" length="0.08"/></geometry><material name="steel"/></visual>
  </link>
  <link name="turret">
    <visual><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.07" length="0.16"/></geometry><material name="orange"/></visual>
  </link>
  <link name="upper_arm">
    <visual><geometry><sphere radius="0.08"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.2"/><geometry><cylinder radius="0.05" length="0.4"/></geometry><material name="orange"/></visual>
  </link>
  <link name="forearm">
    <visual><geometry><sphere radius="0.065"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.17"/><geometry><cylinder radius="0.04" length="0.34"/></geometry><material name="orange"/></visual>
  </link>
  <link name="hand">
    <visual><geometry><box size="0.05 0.14 0.06"/></geometry><material name="steel"/></visual>
  </link>
  <joint name="waist" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.18"/><axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.6" effort="50" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.4"/><axis xyz="0 1 0"/>
    <limit lower="-2.5" upper="2.5" effort="30" velocity="2"/>
  </joint>
  <joint name="wrist" type="fixed">
    <parent link="forearm"/><child link="hand"/><origin xyz="0 0 0.36"/>
  </joint>
</robot>
