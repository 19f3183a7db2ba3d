<?xml version="1.0"?>
<robot name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <material name="red"><color rgba="1 0 0 1"/></material>
  <link name="base">
    <visual><geometry><cylinder radius="0.5" length="0.2"/></geometry></visual>
    <collision><geometry><mesh filename="package://arm/meshes/unused.stl"/></geometry></collision>
  </link>
  <link name="boom">
    <visual>
      <origin xyz="1 0 0"/>
      <geometry><mesh filename="package://arm/meshes/boom.stl" scale="2 -1 1"/></geometry>
      <material name="red"/>
    </visual>
  </link>
  <link name="left"><visual><geometry><box size="0.2 0.2 0.2"/></geometry></visual></link>
  <link name="right"><visual><geometry><sphere radius="0.1"/></geometry></visual></link>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="boom"/><origin xyz="0 0 1"/><axis xyz="0 0 1"/>
    <limit lower="-1" upper="2" effort="1" velocity="1"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="boom"/><child link="left"/><origin xyz="3 0 0" rpy="0 0 1.5707963267949"/>
    <axis xyz="1 0 0"/><limit lower="0.25" upper="1" effort="1" velocity="1"/>
  </joint>
  <joint name="grip2" type="prismatic">
    <parent link="boom"/><child link="right"/><origin xyz="3 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1" effort="1" velocity="1"/><mimic joint="grip" multiplier="-2" offset="0.1"/>
  </joint>
</robot>
