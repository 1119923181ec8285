<mapper namespace="people">
  <!-- ruleid: template-mybatis-substitution -->
  <select id="pasted">SELECT * FROM people WHERE name = '${name}'</select>
  <!-- ok: template-mybatis-substitution -->
  <select id="bound">SELECT * FROM people WHERE name = #{name}</select>
</mapper>
